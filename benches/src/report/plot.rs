//! Draws the plots as SVG.

use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::churn::ChurnSweep;
use super::races::TYPICAL;
use crate::cycle::{BATCHED, ENUM, LIBRARY};
use crate::race::Standings;
use crate::table;

const FONT: &str = "sans-serif";
const GRID: RGBColor = RGBColor(225, 225, 225);
/// One for each contender, in the order of entry. Every race enters the library and the enum first.
const COLOURS: [RGBColor; 11] = [
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(0, 0, 0),
    RGBColor(153, 153, 153),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(51, 34, 136),
    RGBColor(153, 153, 51),
    RGBColor(136, 34, 85),
];

/// The workers' time per entity by entity count.
pub fn workers(races: &[Standings], path: &Path) -> Result<()> {
    per_entity(races, "Workers: time per entity per frame", path)
}

/// The cycle's time per entity by entity count.
pub fn by_entities(races: &[Standings], path: &Path) -> Result<()> {
    let churn = TYPICAL.churn * 100.0;
    per_entity(races, &format!("The cycle at {churn}% churn: time per entity per frame"), path)
}

fn per_entity(races: &[Standings], title: &str, path: &Path) -> Result<()> {
    let races: Vec<_> = races.iter().map(|race| (f64::from(race.entities), race)).collect();
    let lines = lines(&races, |entities, frame_ns| frame_ns / entities);
    let times = || lines.iter().flat_map(|(_, points)| points).map(|&(_, time)| time);
    let times = times().fold(f64::MAX, f64::min) / 1.3..times().fold(0.0, f64::max) * 1.3;
    let (fewest, most) = (races[0].0, races[races.len() - 1].0);
    let counts = fewest / 1.2..most * (most / fewest).powf(0.46);
    let counts = counts.log_scale().with_key_points(races.iter().map(|race| race.0).collect());
    let marks = (-1..4).flat_map(|power| [1.0, 2.0, 5.0].map(|mark| mark * 10_f64.powi(power)));
    let marks = marks.filter(|mark| times.contains(mark)).collect();

    let canvas = canvas(path)?;
    let mut chart = frame(&canvas, title)
        .build_cartesian_2d(counts, times.log_scale().with_key_points(marks))?;
    draw(&mut chart, lines, "entities", |count| table::count(count.round() as u32))?;
    Ok(canvas.present()?)
}

type Line = (&'static str, Vec<(f64, f64)>);

/// A line for each contender, through what `height` makes of each race's x and frame time.
fn lines(races: &[(f64, &Standings)], height: fn(f64, f64) -> f64) -> Vec<Line> {
    let line = |name| {
        let points =
            races.iter().filter_map(|&(x, race)| Some((x, height(x, race.frame_ns(name)?))));
        (name, points.collect())
    };
    races[0].1.timings.iter().map(|timing| line(timing.name)).collect()
}

/// Frame time by churn, with the points where the enum catches up.
pub fn by_churn(sweep: &ChurnSweep, path: &Path) -> Result<()> {
    let races: Vec<_> = sweep.0.iter().map(|(churn, race)| (*churn, race)).collect();
    // Scaled to the enum, so that the crossings are not squashed under the steepest line.
    let enum_times = races.iter().filter_map(|(_, race)| race.frame_ns(ENUM));
    let top = enum_times.fold(0.0, f64::max) * 2.0;

    let canvas = canvas(path)?;
    let title =
        format!("The cycle with {} entities: frame time by churn", table::count(TYPICAL.entities));
    let mut chart =
        frame(&canvas, &title).build_cartesian_2d(0.0..sweep.highest() * 1.42, 0.0..top)?;
    let x_title = "share of entities that change state each frame";
    let lines = lines(&races, |_, frame_ns| frame_ns);
    draw(&mut chart, lines, x_title, |churn| format!("{}%", (churn * 100.0) as f32))?;

    for name in LIBRARY {
        if let Some(point) = sweep.break_even(name) {
            let label = format!("break-even: {}", table::percent(point.0));
            let mark = EmptyElement::at(point)
                + Circle::new((0, 0), 6, BLACK.stroke_width(2))
                + Text::new(label, (10, 14), (FONT, 16));
            chart.plotting_area().draw(&mark)?;
        }
    }
    Ok(canvas.present()?)
}

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn canvas(path: &Path) -> Result<Canvas<'_>> {
    let canvas = SVGBackend::new(path, (800, 480)).into_drawing_area();
    canvas.fill(&WHITE)?;
    Ok(canvas)
}

fn frame<'a, 'b>(canvas: &'a Canvas<'b>, title: &str) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(canvas);
    builder.caption(title, (FONT, 22)).margin(16).x_label_area_size(48).y_label_area_size(80);
    builder
}

/// Draws the axes, one line per contender and the legend, for which the x axis must leave room.
fn draw<'a, Axis>(
    chart: &mut ChartContext<'a, SVGBackend<'a>, Cartesian2d<Axis, Axis>>,
    lines: Vec<Line>,
    x_title: &str,
    x_label: impl Fn(f64) -> String,
) -> Result<()>
where
    Axis: Ranged<ValueType = f64> + plotters::coord::ranged1d::ValueFormatter<f64>,
{
    chart
        .configure_mesh()
        .max_light_lines(0)
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .label_style((FONT, 16))
        .x_desc(x_title)
        .y_desc("time (lower is better)")
        .x_label_formatter(&|&x| x_label(x))
        .y_label_formatter(&|&y| if y > 0.0 { table::time(y) } else { "0".to_owned() })
        .draw()?;

    let top = chart.y_range().end;
    for ((name, points), colour) in lines.into_iter().zip(COLOURS) {
        // plotters would pin points above the top to the edge, which bends the line.
        let points = points.into_iter().take_while(|&(_, y)| y <= top);
        // The two main lines are wide, so that the enum still shows under statig.
        let width = if [BATCHED, ENUM].contains(&name) { 4 } else { 2 };
        let style = colour.filled().stroke_width(width);
        chart
            .draw_series(LineSeries::new(points, style).point_size(3))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::MiddleRight)
        .label_font((FONT, 16))
        .background_style(WHITE)
        .border_style(GRID)
        .draw()?;
    Ok(())
}
