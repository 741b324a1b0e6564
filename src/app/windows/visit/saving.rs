//! Changes to a visit go to disk on a thread of their own, so that the headset never waits for one.

use crate::app::game::background::Background;
use crate::lab::study::Visit;

/// The change that is being saved, if there is one.
#[derive(Default)]
pub(super) struct Saving(Option<Background<Saved>>);

/// A visit after a change, and how that went.
pub(super) struct Saved {
    pub visit: Visit,
    pub result: anyhow::Result<()>,
}

impl Saving {
    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// Makes a change to a copy of the visit. No other change may be under way.
    pub fn start(
        &mut self,
        visit: &Visit,
        change: impl FnOnce(&mut Visit) -> anyhow::Result<()> + Send + 'static,
    ) {
        let mut visit = visit.clone();
        self.0 = Some(Background::start(move || {
            let result = change(&mut visit);
            Saved { visit, result }
        }));
    }

    /// The change that has just been finished.
    pub fn take_saved(&mut self) -> Option<Saved> {
        self.0.take_if(|job| job.is_done()).map(Background::wait)
    }
}

/// Closing the window must not cut a change short.
impl Drop for Saving {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.take().map(|job| job.wait().result) {
            eprintln!("error: {error:#}");
        }
    }
}
