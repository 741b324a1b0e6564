//! The least and the greatest of many numbers, quickly.

/// The least and the greatest of some numbers, none of which is negative.
///
/// Such numbers order as their bits do, and comparing whole numbers vectorises.
#[inline(always)]
pub(super) fn least_and_greatest(numbers: impl Iterator<Item = f32>) -> [f32; 2] {
    let widen = |[least, greatest]: [u32; 2], bits: u32| [least.min(bits), greatest.max(bits)];
    numbers.map(f32::to_bits).fold([u32::MAX, 0], widen).map(f32::from_bits)
}
