//! Markdown tables, ready to paste into the docs.

use std::fmt;

use tabled::builder::Builder;
use tabled::settings::Style;

use crate::race::Standings;

/// A table, and the title by which the docs give it a place.
#[derive(Debug, PartialEq)]
pub struct Titled {
    /// The title.
    pub title: String,
    /// The Markdown, header included.
    pub rows: String,
}

impl Titled {
    /// Gives `rows` a title.
    pub fn new(title: &str, rows: String) -> Self {
        Self { title: title.to_owned(), rows }
    }

    /// Reads back the tables that were displayed into `text`.
    pub fn find_all(text: &str) -> Vec<Self> {
        let tables = text.split("## ").filter_map(|section| section.split_once("\n\n"));
        tables.map(|(title, rows)| Self::new(title, rows.trim_end().to_owned())).collect()
    }
}

impl fmt::Display for Titled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}\n\n{}", self.title, self.rows)
    }
}

/// Lays out `rows` under `header`.
pub fn markdown<H: Into<String>>(
    header: impl IntoIterator<Item = H>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut builder = Builder::from_iter(rows);
    builder.insert_record(0, header);
    builder.build().with(Style::markdown()).to_string()
}

/// Time per entity for each contender and entity count, with its ratio to the first contender's.
pub fn by_entities(races: &[Standings]) -> String {
    let counts = races.iter().map(|race| count(race.entities));
    let header = ["Entities".to_owned()].into_iter().chain(counts);
    let contenders = races.first().map_or(&[][..], |race| &race.timings);
    let rows = contenders.iter().enumerate().map(|(place, timing)| {
        let cells = races.iter().map(|race| {
            let frame_ns = race.timings[place].frame_ns;
            let each = time(frame_ns / f64::from(race.entities));
            match place {
                0 => each,
                _ => format!("{each} ({})", ratio(frame_ns / race.timings[0].frame_ns)),
            }
        });
        let name = format!("`{}`", timing.name);
        [name].into_iter().chain(cells).collect()
    });
    markdown(header, rows)
}

/// Writes 100000 as `100k`.
pub fn count(count: u32) -> String {
    match count {
        1_000_000.. if count.is_multiple_of(1_000_000) => format!("{}M", count / 1_000_000),
        1_000.. if count.is_multiple_of(1_000) => format!("{}k", count / 1_000),
        _ => count.to_string(),
    }
}

/// Writes 1234 nanoseconds as `1.2 µs`.
pub fn time(nanoseconds: f64) -> String {
    let (scale, unit) = match nanoseconds {
        1e9.. => (1e9, "s"),
        1e6.. => (1e6, "ms"),
        1e3.. => (1e3, "µs"),
        _ => (1.0, "ns"),
    };
    format!("{} {unit}", rounded(nanoseconds / scale))
}

/// Writes 8.94 as `8.9×`.
pub fn ratio(ratio: f64) -> String {
    format!("{}×", rounded(ratio))
}

/// Writes 0.142 as `14%`.
pub fn percent(share: f64) -> String {
    format!("{}%", rounded(share * 100.0))
}

/// Keeps two significant digits, since a third would be noise.
fn rounded(value: f64) -> String {
    let decimals = match value {
        9.95.. => 0,
        0.995.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::{Titled, markdown};

    #[test]
    fn displayed_tables_read_back() {
        let table = |title| Titled::new(title, markdown(["Name"], [vec!["a".to_owned()]]));
        let tables = [table("First"), table("Second")];
        assert_eq!(Titled::find_all(&format!("{}\n{}\n", tables[0], tables[1])), tables);
    }
}
