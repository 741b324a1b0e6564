//! Where things are, and which way they face.

use glam::{DVec2, EulerRot, Quat, Vec3};

/// Where a head or camera is, and how it is turned.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Pose {
    /// The eye's position in the world.
    pub position_m: Vec3,
    /// Turns head space into the world.
    pub rotation: Quat,
}

impl Pose {
    /// The pose that undoes this one.
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self { position_m: rotation * -self.position_m, rotation }
    }
}

/// `a_from_b * b_from_c` is `a_from_c`.
impl std::ops::Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self {
            position_m: self.position_m + self.rotation * inner.position_m,
            rotation: self.rotation * inner.rotation,
        }
    }
}

/// Which way something faces, in the angles that files use.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Attitude {
    /// The angle clockwise from north.
    pub heading_deg: f32,
    /// The angle up from the horizon.
    pub pitch_deg: f32,
    /// The tilt toward the right shoulder.
    pub roll_deg: f32,
}

impl Attitude {
    /// The upright attitude that faces `heading_deg`.
    pub fn level(heading_deg: f32) -> Self {
        Self { heading_deg, ..Self::default() }
    }

    /// The angles of a rotation.
    pub fn of(rotation: Quat) -> Self {
        let (about_y, about_x, about_z) = rotation.to_euler(EulerRot::YXZ);
        Self {
            heading_deg: -about_y.to_degrees(),
            pitch_deg: about_x.to_degrees(),
            roll_deg: -about_z.to_degrees(),
        }
    }

    /// The rotation with these angles.
    pub fn rotation(self) -> Quat {
        let about_y = -self.heading_deg.to_radians();
        let about_x = self.pitch_deg.to_radians();
        let about_z = -self.roll_deg.to_radians();
        Quat::from_euler(EulerRot::YXZ, about_y, about_x, about_z)
    }
}

/// The unit vector on the ground, as (x, z), that points along a heading.
pub fn ground_direction(heading_deg: f64) -> DVec2 {
    let (sin, cos) = heading_deg.to_radians().sin_cos();
    DVec2::new(sin, -cos)
}

/// The heading of a ground vector (x, z).
pub fn heading_deg_of(direction: DVec2) -> f64 {
    direction.x.atan2(-direction.y).to_degrees()
}

/// The sine and cosine of a bearing, or zeros without one.
pub(crate) fn pointing(bearing_deg: Option<f64>) -> [f32; 2] {
    let (sine, cosine) = bearing_deg.map_or((0.0, 0.0), |deg| deg.to_radians().sin_cos());
    [sine as f32, cosine as f32]
}

/// An angle brought into the range from -180 up to 180, by whole turns.
pub fn wrap_deg(angle_deg: f64) -> f64 {
    (angle_deg + 180.0).rem_euclid(360.0) - 180.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_of_90_faces_east_and_positive_pitch_looks_up() {
        let east = Attitude::level(90.0).rotation() * Vec3::NEG_Z;
        assert!(east.abs_diff_eq(Vec3::X, 1e-6));
        assert!(ground_direction(90.0).abs_diff_eq(DVec2::X, 1e-9));
        let raised = Attitude { heading_deg: 40.0, pitch_deg: 30.0, roll_deg: 10.0 };
        assert!(((raised.rotation() * Vec3::NEG_Z).y - 0.5).abs() < 1e-6);
        assert!((raised.rotation() * Vec3::X).y < 0.0, "the right ear drops");
        assert!((Attitude::of(raised.rotation()).heading_deg - 40.0).abs() < 1e-4);
    }
}
