//! Builds and checks the scenario on another thread, so that no edit blocks the window.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crossbeam_channel::{Receiver, Sender};

use crate::world::scenario::{
    Course, CourseError, Difficulty, Models, Problem, Route, Scenario, Street,
};

/// A street, and whatever the window made of it to draw it.
pub struct Built<M> {
    /// The solids. A model that cannot be read has its class's shape.
    pub street: Street,
    /// Its drawable form.
    pub mesh: M,
}

/// What is known about one state of the scenario.
pub struct Survey {
    /// The state.
    pub scenario: Arc<Scenario>,
    /// The optimal paths, if it can be walked.
    pub routes: Vec<Route>,
    /// The measures of the shortest.
    pub difficulty: Option<Difficulty>,
    /// Errors first, then warnings.
    pub problems: Vec<Problem>,
}

/// The models' folder, and how often files in it have changed.
type ModelSource = (PathBuf, u64);

enum News<M> {
    Built(Arc<Built<M>>),
    Survey(Survey),
}

/// The latest results of the background thread, which skips states that are already out of date.
pub struct Builder<M> {
    requests: Sender<(Arc<Scenario>, ModelSource)>,
    /// When each model file was last seen to have changed.
    model_times: BTreeMap<String, Option<SystemTime>>,
    model_changes: u64,
    news: Receiver<News<M>>,
    requested: Option<Arc<Scenario>>,
    /// The latest street that could be built.
    pub built: Option<Arc<Built<M>>>,
    /// The latest survey.
    pub survey: Option<Survey>,
}

impl<M: Send + Sync + 'static> Builder<M> {
    /// Starts the thread. `make_mesh` runs on it for each street.
    pub fn spawn(make_mesh: impl Fn(&Street) -> anyhow::Result<M> + Send + 'static) -> Self {
        let ((requests, inbox), (outbox, news)) =
            (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
        std::thread::spawn(move || work(&inbox, &outbox, make_mesh));
        Self {
            requests,
            model_times: BTreeMap::new(),
            model_changes: 0,
            news,
            requested: None,
            built: None,
            survey: None,
        }
    }

    /// Asks for `scenario` if that is new, and takes in whatever has been finished. It never waits.
    pub fn update(&mut self, scenario: &Arc<Scenario>, folder: impl FnOnce() -> PathBuf) {
        if self.requested.as_ref().is_none_or(|requested| !Arc::ptr_eq(requested, scenario)) {
            self.requested = Some(scenario.clone());
            drop(self.requests.send((scenario.clone(), (folder(), self.model_changes))));
        }
        for news in self.news.try_iter() {
            match news {
                News::Built(built) => self.built = Some(built),
                News::Survey(survey) => self.survey = Some(survey),
            }
        }
    }

    /// Makes the next update read the models again, if one of their files has changed.
    pub fn watch_models(&mut self, folder: &Path) {
        let named = self
            .requested
            .iter()
            .flat_map(|scenario| &scenario.objects)
            .flat_map(|object| &object.model);
        let read = self.built.iter().flat_map(|built| built.street.models.files.keys());
        let mut has_changed = false;
        for path in BTreeSet::from_iter(named.chain(read)) {
            let time = super::file::modified_at(&folder.join(path));
            has_changed |=
                self.model_times.insert(path.clone(), time).is_some_and(|known| known != time);
        }
        if has_changed {
            (self.requested, self.model_changes) = (None, self.model_changes + 1);
        }
    }

    /// Whether the survey is of the last scenario that was asked for.
    pub fn is_current(&self) -> bool {
        self.survey
            .as_ref()
            .zip(self.requested.as_ref())
            .is_some_and(|(survey, requested)| Arc::ptr_eq(&survey.scenario, requested))
    }
}

fn work<M>(
    inbox: &Receiver<(Arc<Scenario>, ModelSource)>,
    outbox: &Sender<News<M>>,
    make_mesh: impl Fn(&Street) -> anyhow::Result<M>,
) -> Option<()> {
    let (mut models, mut source) = (Models::default(), ModelSource::default());
    // Freeing a large street takes milliseconds, so it is done here, once the window has let go.
    let mut handed_over = Vec::new();
    loop {
        let first = inbox.recv().ok()?;
        let (scenario, wanted) = inbox.try_iter().last().unwrap_or(first);
        if std::mem::replace(&mut source, wanted) != source {
            models = Models::default();
        }
        let (drawable, mut errors) = with_readable_models(&scenario, &mut models, &source.0);
        let mut survey =
            Survey { scenario, routes: Vec::new(), difficulty: None, problems: Vec::new() };
        let built = Street::build(drawable, models.clone()).and_then(|street| {
            Ok(Built { mesh: make_mesh(&street).map_err(|error| error.to_string())?, street })
        });
        match built.map(Arc::new) {
            Ok(built) => {
                outbox.send(News::Built(built.clone())).ok()?;
                survey.problems = built.street.warnings();
                match Course::through(built.street.clone()) {
                    Ok(course) => {
                        (survey.difficulty, survey.routes) =
                            (Some(Difficulty::of(&course)), course.routes)
                    }
                    Err(error) => errors.push(error),
                }
                handed_over.retain(|older| Arc::strong_count(older) > 1);
                handed_over.push(built);
            }
            Err(problem) => errors.push(CourseError::OutOfBounds(problem)),
        }
        survey.problems.splice(..0, errors.iter().map(|error| survey.scenario.blame(error)));
        outbox.send(News::Survey(survey)).ok()?;
    }
}

fn with_readable_models(
    scenario: &Scenario,
    models: &mut Models,
    folder: &Path,
) -> (Scenario, Vec<CourseError>) {
    let (mut scenario, mut errors) = (scenario.clone(), Vec::new());
    for (index, object) in scenario.objects.iter_mut().enumerate() {
        if let Some(Err(problem)) = object
            .model
            .as_ref()
            .map(|path| models.add(path, &|path| Models::read(&folder.join(path))))
        {
            errors.push(CourseError::OutOfBounds(format!("objects[{index}]: {problem}")));
            object.model = None;
        }
    }
    (scenario, errors)
}
