//! Measures the rows that the command line asks for, and prints them as tables.

use anyhow::{Context, Result};
use benches::table::{self, Titled};
use clap::Parser;

/// Times each feature of hecs-fsm on a small crowd and on a large one.
#[derive(Parser)]
pub struct Sheet {
    /// Run only the rows with one of these words in their name
    words: Vec<String>,
    /// cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Sheet {
    /// Prints a table with a row for each wanted case: its name, then what `measure` returns.
    pub fn table<Case>(
        &self,
        title: &str,
        header: &[&str],
        cases: impl IntoIterator<Item = (&'static str, Case)>,
        mut measure: impl FnMut(Case) -> Result<Vec<String>>,
    ) -> Result<()> {
        let mut rows = Vec::new();
        for (name, case) in cases.into_iter().filter(|(name, _)| self.wants(name)) {
            eprintln!("{name}");
            rows.push([vec![format!("`{name}`")], measure(case).context(name)?].concat());
        }
        if !rows.is_empty() {
            let header = ["Name"].iter().chain(header).copied();
            println!("{}", Titled::new(title, table::markdown(header, rows)));
        }
        Ok(())
    }

    fn wants(&self, name: &str) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| name.contains(word))
    }
}
