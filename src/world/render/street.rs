//! A street that is ready to be drawn, in either look.

use super::mesh::PlainMesh;
use super::{Look, RenderError, Renderer};
use crate::world::scenario::{Posture, Street};

/// A street that is ready to be drawn.
pub struct StreetMesh {
    /// Draws the plain look, and the labels of both looks.
    pub(super) plain: PlainMesh,
    look: Look,
    #[cfg(feature = "app")]
    pub(super) realistic: Option<super::realistic::Scene>,
}

impl StreetMesh {
    /// Prepares a street for one look.
    pub fn new(renderer: &Renderer, street: &Street, look: Look) -> Result<Self, RenderError> {
        let is_realistic = look == Look::Realistic;
        if is_realistic && !cfg!(feature = "app") {
            return Err(RenderError::NoRealisticLook);
        }
        Ok(Self {
            plain: PlainMesh::new(renderer, street)?,
            look,
            #[cfg(feature = "app")]
            realistic: is_realistic.then(|| super::realistic::Scene::new(street)),
        })
    }

    /// The look for which the street was prepared.
    pub fn look(&self) -> Look {
        self.look
    }

    /// Moves and poses things, for all that is drawn from now on.
    pub fn place(&self, postures: impl IntoIterator<Item = Posture>) {
        let postures = Vec::from_iter(postures);
        #[cfg(feature = "app")]
        if let Some(scene) = &self.realistic {
            scene.place(&postures);
        }
        self.plain.place(postures);
    }

    /// How often something has been moved. While this stays the same, so does the street's picture.
    pub fn moves(&self) -> u64 {
        self.plain.moves()
    }
}
