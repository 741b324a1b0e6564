//! Between NumPy's arrays and the library's pictures. Every refusal says what was expected.

use image::{DynamicImage, GrayImage, RgbImage, RgbaImage};
use numpy::ndarray::{ArrayD, ArrayViewD};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;

use crate::errors::value_error;

/// The longest side of a picture.
const MAX_SIDE_PX: usize = 8192;

pub type Array<'py> = Bound<'py, PyUntypedArray>;

/// A shape as NumPy prints it.
pub fn shape_in_words(shape: &[usize]) -> String {
    let lengths = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    let comma = if shape.len() == 1 { "," } else { "" };
    format!("({lengths}{comma})")
}

/// The error for an array whose shape is not what is `expected`.
pub fn wrong_shape(name: &str, found: &[usize], expected: &str) -> PyErr {
    value_error(format!("{name} has the shape {}; expected {expected}", shape_in_words(found)))
}

/// Refuses a picture that is empty or huge.
pub fn check_sides(name: &str, height: usize, width: usize) -> PyResult<()> {
    if [height, width].iter().all(|side| (1..=MAX_SIDE_PX).contains(side)) {
        return Ok(());
    }
    Err(wrong_shape(name, &[height, width], &format!("sides of 1 to {MAX_SIDE_PX} pixels")))
}

/// An array of one type, whose values lie row by row. It is copied only if it has to be.
fn as_rows<'py, T: Element>(array: &Array<'py>) -> PyResult<PyReadonlyArrayDyn<'py, T>> {
    let py = array.py();
    let wanted = numpy::dtype::<T>(py);
    let is_ready =
        array.dtype().is_equiv_to(&wanted) && array.is_c_contiguous() && array.is_aligned();
    let ready = if is_ready {
        array.clone().into_any()
    } else {
        array.call_method1("astype", (wanted, "C"))?
    };
    ready.cast_into::<PyArrayDyn<T>>()?.try_readonly().map_err(value_error)
}

fn wrong_type(name: &str, array: &Array, expected: &str) -> PyErr {
    PyTypeError::new_err(format!("{name} has the type {}; expected {expected}", array.dtype()))
}

/// An array of 8-bit levels.
pub fn levels<'py>(name: &str, array: &Array<'py>) -> PyResult<PyReadonlyArrayDyn<'py, u8>> {
    if !array.dtype().is_equiv_to(&numpy::dtype::<u8>(array.py())) {
        return Err(wrong_type(name, array, "uint8, with levels from 0 to 255"));
    }
    as_rows(array)
}

/// An array of distances. Whole numbers are refused, since cameras give those in millimetres.
pub fn metres<'py>(name: &str, array: &Array<'py>) -> PyResult<PyReadonlyArrayDyn<'py, f32>> {
    if array.dtype().kind() != b'f' {
        return Err(wrong_type(name, array, "floats, in metres"));
    }
    as_rows(array)
}

/// An array of any real numbers, or of booleans.
pub fn numbers<'py, T: Element>(
    name: &str,
    array: &Array<'py>,
) -> PyResult<PyReadonlyArrayDyn<'py, T>> {
    if !b"biuf".contains(&array.dtype().kind()) {
        return Err(wrong_type(name, array, "numbers"));
    }
    as_rows(array)
}

/// Refuses values that are not from 0 to 1.
pub fn check_shares(name: &str, values: &[f32]) -> PyResult<()> {
    match values.iter().find(|value| !(0.0..=1.0).contains(*value)) {
        Some(found) => Err(value_error(format!("{name} holds {found}; expected 0 to 1"))),
        None => Ok(()),
    }
}

/// The values of an array that one of the functions here has given.
pub fn flat<'a, T>(view: &ArrayViewD<'a, T>) -> &'a [T] {
    view.to_slice().expect("its values lie row by row")
}

/// A grey or RGB picture of 8-bit levels, of booleans, or of floats from 0 to 1.
pub fn picture(name: &str, array: &Array) -> PyResult<DynamicImage> {
    let (&[height, width] | &[height, width, 1 | 3]) = array.shape() else {
        return Err(wrong_shape(name, array.shape(), "(height, width) or (height, width, 3)"));
    };
    check_sides(name, height, width)?;
    let levels = match array.dtype().kind() {
        b'b' | b'f' => {
            let shares = numbers::<f32>(name, array)?;
            let shares = flat(&shares.as_array());
            check_shares(&format!("{name}, which is not uint8,"), shares)?;
            shares.iter().map(|share| (share * 255.0 + 0.5) as u8).collect()
        }
        _ => match levels(name, array) {
            Ok(levels) => flat(&levels.as_array()).to_vec(),
            Err(_) => return Err(wrong_type(name, array, "uint8, bool, or floats from 0 to 1")),
        },
    };
    let picture = if levels.len() == height * width {
        GrayImage::from_raw(width as u32, height as u32, levels).map(DynamicImage::from)
    } else {
        RgbImage::from_raw(width as u32, height as u32, levels).map(DynamicImage::from)
    };
    Ok(picture.expect("the levels fill the shape"))
}

/// An opaque picture from rows of RGB.
pub fn opaque(rgb: &[u8], width: usize, height: usize) -> RgbaImage {
    let levels = with_alpha(rgb.as_chunks().0).into_flattened();
    RgbaImage::from_raw(width as u32, height as u32, levels).expect("the levels fill the shape")
}

#[multiversion::multiversion(targets = "simd")]
fn with_alpha(pixels: &[[u8; 3]]) -> Vec<[u8; 4]> {
    let mut opaque = vec![[0; 4]; pixels.len()];
    for (to, &[red, green, blue]) in opaque.iter_mut().zip(pixels) {
        *to = [red, green, blue, u8::MAX];
    }
    opaque
}

/// A picture as (height, width) if it is grey, and otherwise as (height, width, 3).
pub fn of_picture(picture: DynamicImage) -> ArrayD<u8> {
    let mut shape = vec![picture.height() as usize, picture.width() as usize];
    let levels = if picture.color().has_color() {
        shape.push(3);
        picture.into_rgb8().into_raw()
    } else {
        picture.into_luma8().into_raw()
    };
    shaped(&shape, levels)
}

pub fn shaped<T>(shape: &[usize], values: Vec<T>) -> ArrayD<T> {
    ArrayD::from_shape_vec(shape, values).expect("the values fill the shape")
}

/// Room for a batch's results. Rust would end the process if it could not be had.
pub fn zeros<T: Clone + Default>(count: usize) -> PyResult<Vec<T>> {
    let mut values = Vec::new();
    values
        .try_reserve_exact(count)
        .map_err(|_| PyMemoryError::new_err("the batch is too large"))?;
    values.resize(count, T::default());
    Ok(values)
}

/// Arrays of one shape, along a new first axis. There is at least one.
pub fn stacked<T: Clone>(name: &str, arrays: Vec<ArrayD<T>>) -> PyResult<ArrayD<T>> {
    let mut shape = arrays[0].shape().to_vec();
    if let Some(other) = arrays.iter().find(|array| array.shape() != shape) {
        return Err(wrong_shape(name, other.shape(), "one shape for all frames of a batch"));
    }
    shape.insert(0, arrays.len());
    let mut each = arrays.into_iter().map(|array| array.into_raw_vec_and_offset().0);
    let mut values = each.next().unwrap_or_default();
    values.reserve_exact(shape.iter().product::<usize>() - values.len());
    for later in each {
        values.extend_from_slice(&later);
    }
    Ok(shaped(&shape, values))
}
