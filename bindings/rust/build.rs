//! Finds the library, and generates `sys` from its headers.

use bindgen::callbacks::{EnumVariantValue, ParseCallbacks};
use std::{env, error::Error, path::Path};

#[derive(Debug)]
struct Callbacks;

impl ParseCallbacks for Callbacks {
    /// `GPUCOLL_OP_ADD` becomes `ADD`, since it stands behind its type's name.
    fn enum_variant_name(&self, _: Option<&str>, c: &str, _: EnumVariantValue) -> Option<String> {
        let name = c.strip_prefix("GPUCOLL_")?;
        let families = ["BACKEND_", "BOUNDS_", "ERROR_", "FILL_", "OP_", "VOTE_"];
        let short = families.iter().find_map(|family| name.strip_prefix(family));
        Some(short.unwrap_or(name).into())
    }

    fn include_file(&self, path: &str) {
        println!("cargo:rerun-if-changed={path}");
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let library = pkg_config::Config::new()
        .atleast_version(env!("CARGO_PKG_VERSION"))
        .probe("gpucoll")
        .unwrap_or_else(|error| panic!("{error}"));
    let folders = library.include_paths.iter();
    bindgen::builder()
        .header_contents("batch_api.h", "#include <gpucoll/gpucoll.h>")
        .clang_args(folders.map(|folder| format!("-I{}", folder.display())))
        .allowlist_function("gpucoll_.*")
        .allowlist_var("GPUCOLL_.*")
        .newtype_enum("gpucoll_.*")
        .size_t_is_usize(true)
        .derive_default(true)
        .layout_tests(false)
        .parse_callbacks(Box::new(Callbacks))
        .generate()?
        .write_to_file(Path::new(&env::var("OUT_DIR")?).join("sys.rs"))?;
    Ok(())
}
