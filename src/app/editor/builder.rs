//! Builds and checks the scenario on another thread, so that no edit blocks the window.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crossbeam_channel::{Receiver, Sender};

use super::file::modified_at;
use crate::world::render::RenderError;
use crate::world::scenario::{
    Course, CourseError, Difficulty, Item, Models, Problem, Route, Scenario, Street,
};

/// A street, and whatever the window made of it to draw it.
pub struct Built<M> {
    /// The solids. A model that cannot be read has its class's shape.
    pub street: Street,
    /// The street in the form that is drawn.
    pub mesh: M,
}

/// What is known about one state of the scenario.
pub struct Survey {
    /// The state that was surveyed.
    pub scenario: Arc<Scenario>,
    /// The optimal paths, if the scenario can be walked.
    pub routes: Vec<Route>,
    /// The measures of the shortest route.
    pub difficulty: Option<Difficulty>,
    /// Errors first, then warnings.
    pub problems: Vec<Problem>,
}

/// Where models are read from. They are read again whenever this changes.
#[derive(Default, PartialEq)]
struct ModelSource {
    folder: PathBuf,
    /// How often a model's file has changed.
    changes: u64,
}

struct Request {
    scenario: Arc<Scenario>,
    model_source: ModelSource,
}

enum News<M> {
    Built(Arc<Built<M>>),
    Survey(Survey),
}

/// The latest results of the background thread, which skips states that are already out of date.
pub struct Builder<M> {
    requests: Sender<Request>,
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
    pub fn spawn(make_mesh: impl Fn(&Street) -> Result<M, RenderError> + Send + 'static) -> Self {
        let (requests, inbox) = crossbeam_channel::unbounded();
        let (outbox, news) = crossbeam_channel::unbounded();
        let worker = Worker {
            make_mesh: Box::new(make_mesh),
            outbox,
            models: Models::default(),
            model_source: ModelSource::default(),
            handed_over: Vec::new(),
        };
        std::thread::spawn(move || worker.run(&inbox));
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
        if !self.is_requested(scenario) {
            self.requested = Some(scenario.clone());
            let model_source = ModelSource { folder: folder(), changes: self.model_changes };
            drop(self.requests.send(Request { scenario: scenario.clone(), model_source }));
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
        let objects = self.requested.iter().flat_map(|scenario| &scenario.objects);
        let named = objects.flat_map(|object| &object.model);
        let read = self.built.iter().flat_map(|built| built.street.models.files.keys());
        let mut has_changed = false;
        for path in BTreeSet::from_iter(named.chain(read)) {
            let time = modified_at(&folder.join(path));
            let known_time = self.model_times.insert(path.clone(), time);
            has_changed |= known_time.is_some_and(|known_time| known_time != time);
        }
        if has_changed {
            self.requested = None;
            self.model_changes += 1;
        }
    }

    /// Whether the survey is of the last scenario that was asked for.
    pub fn is_current(&self) -> bool {
        self.survey.as_ref().is_some_and(|survey| self.is_requested(&survey.scenario))
    }

    fn is_requested(&self, scenario: &Arc<Scenario>) -> bool {
        self.requested.as_ref().is_some_and(|requested| Arc::ptr_eq(requested, scenario))
    }
}

type MakeMesh<M> = dyn Fn(&Street) -> Result<M, RenderError> + Send;

/// The background thread's side.
struct Worker<M> {
    make_mesh: Box<MakeMesh<M>>,
    /// Sending fails only once the editor has gone, and then the thread is about to end.
    outbox: Sender<News<M>>,
    models: Models,
    model_source: ModelSource,
    /// Freeing a large street takes milliseconds, so it is done here, once the window has let go.
    handed_over: Vec<Arc<Built<M>>>,
}

impl<M> Worker<M> {
    fn run(mut self, inbox: &Receiver<Request>) {
        while let Ok(oldest) = inbox.recv() {
            let newest = inbox.try_iter().last().unwrap_or(oldest);
            if newest.model_source != self.model_source {
                self.model_source = newest.model_source;
                self.models = Models::default();
            }
            let survey = self.survey(newest.scenario);
            drop(self.outbox.send(News::Survey(survey)));
        }
    }

    fn survey(&mut self, scenario: Arc<Scenario>) -> Survey {
        let (drawable, problems) = self.with_readable_models(&scenario);
        let mut survey = Survey { scenario, routes: Vec::new(), difficulty: None, problems };
        let built = match self.build(drawable, &survey.scenario) {
            Ok(built) => built,
            Err(problem) => {
                survey.problems.push(problem);
                return survey;
            }
        };
        match Course::through(built.street.clone()) {
            Ok(course) => {
                survey.difficulty = Some(Difficulty::of(&course));
                survey.routes = course.routes;
            }
            Err(error) => survey.problems.push(survey.scenario.blame(&error)),
        }
        survey.problems.extend(built.street.warnings());
        survey
    }

    /// Hands the street to the window at once, since its routes may take much longer.
    fn build(&mut self, drawable: Scenario, edited: &Scenario) -> Result<Arc<Built<M>>, Problem> {
        let street = Street::build(drawable, self.models.clone())
            .map_err(|error| edited.blame(&CourseError::Street(error)))?;
        let mesh = (self.make_mesh)(&street).map_err(|error| Problem {
            is_error: true,
            message: error.to_string(),
            culprit: None,
        })?;
        let built = Arc::new(Built { street, mesh });
        drop(self.outbox.send(News::Built(built.clone())));
        self.handed_over.retain(|older| Arc::strong_count(older) > 1);
        self.handed_over.push(built.clone());
        Ok(built)
    }

    /// The scenario without the models that cannot be read, and a problem for each of those.
    fn with_readable_models(&mut self, scenario: &Scenario) -> (Scenario, Vec<Problem>) {
        let read = |path: &str| Models::read(&self.model_source.folder.join(path));
        let mut drawable = scenario.clone();
        let mut problems = Vec::new();
        for (index, object) in drawable.objects.iter_mut().enumerate() {
            if let Some(path) = &object.model
                && let Err(cause) = self.models.add(path, &read)
            {
                let error = CourseError::Street(cause.of(Item::Object(index)));
                problems.push(scenario.blame(&error));
                object.model = None;
            }
        }
        (drawable, problems)
    }
}
