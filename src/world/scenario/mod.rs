//! Streets: the file format, the solids built from it, the shortest routes, and ways to get one.

mod colour;
pub mod dawn_pilot;
mod difficulty;
mod error;
mod generate;
mod item;
pub mod limits;
mod load;
mod model;
mod movement;
mod mover;
mod obstacles;
mod part;
mod problems;
mod route;
mod schema;
mod shapes;
mod street;
mod thing;
mod traffic;
mod validate;
mod variety;

pub use colour::{Colour, ColourError};
pub use difficulty::{Difficulty, NEAR_ROUTE_M};
pub use error::{ItemError, StreetError};
pub use generate::{Layout, generate};
pub use item::Item;
pub use load::BUNDLED;
#[cfg(all(test, feature = "app"))]
pub(crate) use model::tests as model_tests;
pub use model::{ModelError, ModelFile, Models};
pub use movement::{Movement, Then, Trigger, Waypoint};
pub use mover::{Mover, Stand};
pub use obstacles::Obstacles;
pub use part::{Finish, Part, Role, Skin, Texture};
pub use problems::Problem;
pub use route::{Course, CourseError, Route};
pub use schema::{Goal, Ground, Lighting, Object, Scenario, Start, Structure, StructureKind};
pub use street::{BODY_HEIGHT_M, BODY_RADIUS_M, Street};
pub use thing::{Kind, Thing};
pub use traffic::with_traffic;
pub(crate) use variety::{varied_street, viewpoints};
