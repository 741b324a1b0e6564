//! Streets: the file format, the solids built from it, the shortest routes, and ways to get one.

mod colour;
pub mod dawn_pilot;
mod difficulty;
mod error;
mod generate;
mod item;
pub mod limits;
mod model;
mod movement;
mod obstacles;
mod part;
mod route;
mod schema;
mod shapes;
mod street;
mod traffic;
mod validate;
mod variety;

use std::path::Path;

pub use colour::{Colour, ColourError};
pub use difficulty::{Difficulty, NEAR_ROUTE_M};
pub use error::{ItemError, StreetError};
pub use generate::{Layout, generate};
pub use item::{Item, Problem};
#[cfg(all(test, feature = "app"))]
pub(crate) use model::tests as model_tests;
pub use model::{ModelError, ModelFile, Models};
pub use movement::{Movement, Mover, Then, Trigger, Waypoint};
pub use obstacles::Obstacles;
pub use part::{Finish, Part, Role, Skin, Texture};
pub use route::{Course, CourseError, Route};
pub use schema::{Goal, Ground, Lighting, Object, Scenario, Start, Structure, StructureKind};
pub use street::{BODY_HEIGHT_M, BODY_RADIUS_M, Kind, Street, Thing};
pub use traffic::with_traffic;
pub use variety::{varied_street, viewpoints};

use crate::files::{Bundle, FileError, Source, Versioned};

/// The scenarios that ship with phosnav.
pub static BUNDLED: Bundle =
    Bundle { noun: "scenario", folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/scenarios") };

impl Course {
    /// Loads a scenario file or a bundled scenario, and checks that it can be walked.
    pub fn load(file_or_name: &Path) -> Result<Self, FileError> {
        Self::parse(&BUNDLED.resolve(file_or_name)?)
    }

    /// Parses a scenario, and checks that it can be walked.
    pub fn parse(source: &Source) -> Result<Self, FileError> {
        if source.has_key("entities") {
            return Err(source.error("is a Dawn Pilot file; convert it with `phosnav import`"));
        }
        let scenario = Scenario::parse(source)?;
        let folder = Path::new(&source.origin).parent().unwrap_or(Path::new(""));
        Self::with_models_from(scenario, folder).map_err(|error| source.error(error))
    }

    /// Builds a scenario whose models' paths start at `folder`, and finds its routes.
    pub fn with_models_from(scenario: Scenario, folder: &Path) -> Result<Self, CourseError> {
        let models = Models::load(&scenario, folder)?;
        Self::through(Street::build(scenario, models)?)
    }
}
