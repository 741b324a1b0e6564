//! What each pixel truly shows, as the label pass writes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::UVec2;
use image::GrayImage;

use crate::frame::{Class, ROAD, TrueObject, Truth, WALKWAY};
use crate::world::scenario::{Alpha, Finish, Kind, Part, Role, Skin, StructureKind};

/// What one pixel truly shows: four bits of flags, and above them the index of a thing.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Label(u32);

impl Label {
    /// What a cleared target holds.
    pub const SKY: Self = Self(0);

    const WALKABLE: u8 = 1;
    const IN_BOX: u8 = 2;
    /// The shader adds `WALKABLE` wherever such a part faces up, within 45 degrees.
    const WALKABLE_IF_LEVEL: u8 = 4;
    const GLASS: u8 = 8;

    /// The flags that the pixels of a part get.
    pub fn flags(part: &Part, is_environment: bool) -> u8 {
        let of_role = match part.role {
            _ if is_environment => Self::WALKABLE_IF_LEVEL,
            Role::Floor => Self::WALKABLE | Self::IN_BOX,
            Role::Solid | Role::Trim => Self::IN_BOX,
            Role::Overhead => 0,
        };
        // Many models blend their leaves and decals, whose material itself is opaque.
        let is_clear =
            |skin: &Arc<Skin>| skin.material.alpha == Alpha::Blended && skin.material.opacity < 1.0;
        let is_glass = part.finish == Finish::Glass || part.skin.as_ref().is_some_and(is_clear);
        of_role | if is_glass { Self::GLASS } else { 0 }
    }

    fn has(self, flag: u8) -> bool {
        self.0 as u8 & flag != 0
    }

    fn thing(self) -> u32 {
        self.0 >> 4
    }
}

/// What a thing's pixels count as.
#[derive(Debug, Clone, Copy)]
pub(super) struct Meaning {
    class: Option<Class>,
    /// The level of the thing's walkable pixels in a mask.
    ground: u8,
}

impl Meaning {
    pub fn of(kind: Kind) -> Self {
        let class = match kind {
            Kind::Object(class) => class.detected(),
            _ => None,
        };
        let is_road =
            matches!(kind, Kind::Structure(StructureKind::Road | StructureKind::Junction));
        Self { class, ground: if is_road { ROAD } else { WALKWAY } }
    }
}

/// Sorts a picture of labels into objects, ground and glass. `meanings` has an entry for each thing.
pub(super) fn truth(labels: &[Label], meanings: &[Meaning], size_px: UVec2) -> Truth {
    let mut objects = BTreeMap::new();
    let mut walkable = GrayImage::new(size_px.x, size_px.y);
    for ((x, y, pixel), label) in walkable.enumerate_pixels_mut().zip(labels) {
        let id = label.thing() as usize;
        if label.has(Label::WALKABLE) {
            pixel.0 = [meanings[id].ground];
        }
        // The sky and the crowns of trees count toward no box.
        if label.has(Label::IN_BOX)
            && let Some(class) = meanings[id].class
        {
            let object = objects.entry(id).or_insert(TrueObject { id, class, pixels: Vec::new() });
            object.pixels.push((x, y).into());
        }
    }
    let glass = labels.iter().map(|label| u8::from(label.has(Label::GLASS))).collect();
    Truth {
        objects: objects.into_values().collect(),
        walkable,
        glass: GrayImage::from_raw(size_px.x, size_px.y, glass).expect("each pixel has a label"),
        things: labels.iter().map(|label| label.thing()).collect(),
    }
}
