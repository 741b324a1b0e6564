//! Finding Microsoft's build of ONNX Runtime, or installing it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, ensure};
use ort::environment::Environment;

/// The version that phosnav installs and is tested with.
const VERSION: &str = "1.32.0";

/// The library, loaded once for the process.
pub(super) fn environment() -> anyhow::Result<&'static Environment> {
    static LOADED: OnceLock<Result<Environment, String>> = OnceLock::new();
    let load = || -> anyhow::Result<Environment> {
        let library = find().map_or_else(install, Ok)?;
        let builder = ort::init_from(&library).with_context(|| {
            format!("{} is not a usable ONNX Runtime; phosnav uses {VERSION}", library.display())
        })?;
        Ok(builder.with_telemetry(false).build()?)
    };
    let loaded = LOADED.get_or_init(|| load().map_err(|error| format!("{error:#}")));
    loaded.as_ref().map_err(|message| anyhow::anyhow!("{message}"))
}

fn find() -> Option<PathBuf> {
    let named = env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
    // A bare name would make the loader search the system's folders instead.
    named
        .map(|path| std::path::absolute(&path).unwrap_or(path))
        .or_else(|| library_in(env::current_exe().ok()?.parent()?))
        .or_else(|| library_in(&home().ok()?))
}

fn home() -> anyhow::Result<PathBuf> {
    let data = dirs::data_local_dir()
        .context("found no data folder for ONNX Runtime; set ORT_DYLIB_PATH")?;
    Ok(data.join("phosnav").join(format!("onnxruntime-{VERSION}")))
}

fn library_in(folder: &Path) -> Option<PathBuf> {
    let (prefix, suffix) = (env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
    let endings = [format!("{suffix}.{VERSION}"), format!(".{VERSION}{suffix}"), suffix.to_owned()];
    let paths = endings.map(|ending| folder.join(format!("{prefix}onnxruntime{ending}")));
    paths.into_iter().find(|path| path.is_file())
}

/// Takes the library out of Microsoft's Python wheel.
fn install() -> anyhow::Result<PathBuf> {
    let home = home()?;
    eprintln!("Installing ONNX Runtime {VERSION} into {} with pip", home.display());
    let advice = "could not install ONNX Runtime; install Python 3 with pip and connect to the \
                  network, or set ORT_DYLIB_PATH to the library";
    let parent = home.parent().context(advice)?;
    let wheel =
        fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)).context(advice)?;
    let status = Command::new(if cfg!(windows) { "python" } else { "python3" })
        .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"])
        // The library is the same in every Python's wheel, so this works with any Python.
        .args(["--only-binary", ":all:", "--python-version", "3.12", "--no-compile", "--target"])
        .arg(wheel.path())
        .arg(format!("onnxruntime=={VERSION}"))
        // Python would prefer a `pip.py` in the user's folder to the real one.
        .current_dir(wheel.path())
        .env("PIP_ROOT_USER_ACTION", "ignore")
        .stdin(Stdio::null())
        .stdout(std::io::stderr())
        .status()
        .context(advice)?;
    ensure!(status.success(), advice);
    // One rename makes it appear whole. If that fails, another phosnav may have got there first.
    let moved = fs::rename(wheel.path().join("onnxruntime").join("capi"), &home);
    library_in(&home)
        .ok_or(moved)
        .map_err(|moved| match moved {
            Ok(()) => anyhow::anyhow!("the wheel holds no library"),
            Err(error) => anyhow::Error::from(error).context(home.display().to_string()),
        })
        .context(advice)
}
