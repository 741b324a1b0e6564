//! Why a glTF file cannot be used.

use super::gltf_file::{MAX_NODES, MAX_TRIANGLES};
use crate::files::FileError;

/// Something wrong with a model. The messages follow the model's name.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ModelError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("it is not plain glTF 2.0; export it again, without compression: {0}")]
    NotGltf(Box<gltf::Error>),
    /// The text says which part of the file is missing or wrong.
    #[error("{0}")]
    Damaged(&'static str),
    #[error("it has more than {MAX_NODES} nodes, or they form a loop")]
    TooManyNodes,
    #[error("it has more than {MAX_TRIANGLES} triangles; simplify it")]
    TooManyTriangles,
    #[error("a mesh is empty, or has more than {MAX_TRIANGLES} triangles")]
    MeshSize,
    #[error("{0:?} is not a path from the model's folder")]
    NotRelative(String),
    #[error(transparent)]
    Base64(#[from] data_url::forgiving_base64::InvalidBase64),
    #[error(transparent)]
    NotUtf8(#[from] std::str::Utf8Error),
    #[error("its buffer: {0}")]
    Buffer(Box<ModelError>),
    #[error("its texture: {0}")]
    Texture(Box<ModelError>),
    #[error("its texture {name} is not a PNG or JPEG: {cause}")]
    TextureFormat { name: String, cause: Box<image::ImageError> },
}
