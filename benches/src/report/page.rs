//! Puts a fresh table in the place of an old one.

use anyhow::{Context, Result};

use crate::table::Titled;

/// Replaces the rows that follow the comment `<!-- table: TITLE -->`.
pub fn replace(page: &str, table: &Titled) -> Result<String> {
    let comment = format!("<!-- table: {} -->", table.title);
    let lines: Vec<_> = page.lines().collect();
    let place = lines.iter().position(|&line| line == comment);
    let (before, rest) = lines.split_at(1 + place.with_context(|| format!("no line {comment}"))?);
    let after = rest.iter().copied().skip_while(|line| line.starts_with('|'));
    let lines = before.iter().copied().chain(table.rows.lines()).chain(after);
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}

#[cfg(test)]
mod tests {
    use super::{Titled, replace};

    const PAGE: &str = "<!-- table: A -->\n| 1 |\n| 2 |\n\nText\n\n<!-- table: B -->\n| 3 |\n";

    #[test]
    fn only_the_named_table_is_replaced() {
        let page = replace(PAGE, &Titled::new("A", "| 4 |".into())).unwrap();
        assert_eq!(page, "<!-- table: A -->\n| 4 |\n\nText\n\n<!-- table: B -->\n| 3 |\n");
    }

    #[test]
    fn a_table_with_no_place_is_an_error() {
        let error = replace(PAGE, &Titled::new("C", "| 4 |".into())).unwrap_err();
        assert_eq!(error.to_string(), "no line <!-- table: C -->");
    }
}
