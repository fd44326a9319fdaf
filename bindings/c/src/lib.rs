//! The C interface. `include/wavelift.h` is made from these sources, and opens with the rules that they all follow.

mod compiler;
mod error;
mod output;
mod pointer;
#[cfg(feature = "sim")]
mod run;

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_header_matches_the_sources() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let config = cbindgen::Config::from_root_or_default(folder);
        let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
        let mut fresh = Vec::new();
        builder.generate().unwrap().write(&mut fresh);
        let header = folder.join("include/wavelift.h");
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            std::fs::write(&header, &fresh).unwrap();
        }
        assert!(std::fs::read(header).unwrap() == fresh, "refresh the header with INSTA_UPDATE=always");
    }
}
