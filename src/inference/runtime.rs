//! Finding Microsoft's build of ONNX Runtime, or installing it.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::{env, fs, io};

use ort::environment::Environment;

/// The version that phosnav installs and is tested with.
const VERSION: &str = "1.32.0";

/// Why ONNX Runtime cannot be used. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    /// The user has no folder for data, so there is nowhere to install it.
    #[error("found no data folder for ONNX Runtime; set ORT_DYLIB_PATH")]
    NoDataFolder,
    /// pip failed, or what it fetched could not be put in place.
    #[error(
        "could not install ONNX Runtime; install Python 3 with pip and connect to the network, or \
         set ORT_DYLIB_PATH to the library: {0}"
    )]
    Install(io::Error),
    /// A library was found, but does not load.
    #[error("{} is not a usable ONNX Runtime; phosnav uses {VERSION}: {cause}", path.display())]
    Unusable {
        /// The library's file.
        path: PathBuf,
        /// What the loader said.
        cause: ort::LoadDynamicError,
    },
    /// The library loaded, but did not start.
    #[error(transparent)]
    Start(#[from] ort::Error),
}

static PREFERRED: OnceLock<PathBuf> = OnceLock::new();

/// Names a library that is used unless `ORT_DYLIB_PATH` names another. The Python package has one
/// among its dependencies. Only a first call, before any network is loaded, has an effect.
pub fn prefer_runtime(library: PathBuf) {
    PREFERRED.get_or_init(|| library);
}

/// ONNX Runtime, loaded once for the process.
pub(super) fn environment() -> Result<&'static Environment, &'static RuntimeError> {
    static LOADED: OnceLock<Result<Environment, RuntimeError>> = OnceLock::new();
    LOADED.get_or_init(load).as_ref()
}

fn load() -> Result<Environment, RuntimeError> {
    let path = find().map_or_else(install, Ok)?;
    match ort::init_from(&path) {
        Ok(builder) => Ok(builder.with_telemetry(false).build()?),
        Err(cause) => Err(RuntimeError::Unusable { path, cause }),
    }
}

/// The library that the user names, or the preferred one, or the one beside the program, or the installed one.
fn find() -> Option<PathBuf> {
    if let Some(named) = env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()) {
        // A bare name would make the loader search the system's folders instead.
        return Some(std::path::absolute(&named).unwrap_or_else(|_| named.into()));
    }
    let beside_program = env::current_exe().ok().and_then(|program| library_in(program.parent()?));
    PREFERRED.get().cloned().or(beside_program).or_else(|| library_in(&home().ok()?))
}

/// The folder into which the library is installed.
fn home() -> Result<PathBuf, RuntimeError> {
    let data = dirs::data_local_dir().ok_or(RuntimeError::NoDataFolder)?;
    Ok(data.join("phosnav").join(format!("onnxruntime-{VERSION}")))
}

fn library_in(folder: &Path) -> Option<PathBuf> {
    use env::consts::{DLL_PREFIX, DLL_SUFFIX};
    let names = [
        format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}.{VERSION}"),
        format!("{DLL_PREFIX}onnxruntime.{VERSION}{DLL_SUFFIX}"),
        format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}"),
    ];
    names.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

fn install() -> Result<PathBuf, RuntimeError> {
    let home = home()?;
    eprintln!("Installing ONNX Runtime {VERSION} into {} with pip", home.display());
    install_into(&home).map_err(RuntimeError::Install)
}

/// Takes the library out of Microsoft's Python wheel, and gives its path.
fn install_into(home: &Path) -> io::Result<PathBuf> {
    let parent = home.parent().expect("it lies in phosnav's data folder");
    fs::create_dir_all(parent)?;
    let wheel = tempfile::tempdir_in(parent)?;
    if !unpack_wheel(wheel.path())?.success() {
        return Err(io::Error::other("pip failed"));
    }
    // One rename makes it appear whole. If that fails, another phosnav may have got there first.
    let moved = fs::rename(wheel.path().join("onnxruntime").join("capi"), home);
    library_in(home).ok_or_else(|| match moved {
        Ok(()) => io::Error::other("the wheel holds no library"),
        Err(error) => io::Error::other(format!("{}: {error}", home.display())),
    })
}

fn unpack_wheel(folder: &Path) -> io::Result<ExitStatus> {
    Command::new(if cfg!(windows) { "python" } else { "python3" })
        .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"])
        // The library is the same in every Python's wheel, so this works with any Python.
        .args(["--only-binary", ":all:", "--python-version", "3.12", "--no-compile", "--target"])
        .arg(folder)
        .arg(format!("onnxruntime=={VERSION}"))
        // Python would prefer a `pip.py` in the user's folder to the real one.
        .current_dir(folder)
        .env("PIP_ROOT_USER_ACTION", "ignore")
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .status()
}
