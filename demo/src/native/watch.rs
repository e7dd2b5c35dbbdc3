//! A chart file that is read again whenever it is saved.

use std::path::{self, Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use guards::Guard;
use hecs_fsm::Chart;
use hecs_fsm_file::LoadError;
use notify_debouncer_full::notify::{self, RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, Debouncer, RecommendedCache, new_debouncer};

/// Time for an editor to finish saving.
const SETTLE: Duration = Duration::from_millis(100);

pub struct Watch {
    path: PathBuf,
    /// The file's own name and, if that is a link, its target's.
    names: [PathBuf; 2],
    events: Receiver<DebounceEventResult>,
    _watcher: Debouncer<RecommendedWatcher, RecommendedCache>,
}

impl Watch {
    pub fn new(path: &Path) -> notify::Result<Self> {
        let whole = path::absolute(path)?;
        let folder = whole.parent().unwrap_or(&whole).canonicalize()?;
        let names = [folder.join(whole.file_name().unwrap_or_default()), path.canonicalize()?];
        let (sender, events) = mpsc::channel();
        let mut watcher = new_debouncer(SETTLE, None, sender)?;
        // An editor that saves by renaming replaces the file, so only its folder can be watched.
        for folder in names.iter().filter_map(|name| name.parent()) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        Ok(Self { path: path.into(), names, events, _watcher: watcher })
    }

    /// The chart, if the file has changed since the last call.
    pub fn poll(&self) -> Option<Result<Chart<Guard>, LoadError>> {
        let events = self.events.try_iter().flatten().flatten();
        let changes = events.filter(|event| {
            let ours = event.paths.iter().any(|path| self.names.contains(path));
            event.need_rescan() || (ours && !event.kind.is_access())
        });
        changes.last().map(|_| guards::vocabulary().load_file(&self.path))
    }
}
