//! Launch files, `.npy` buffers and the words of the command line.

use std::fs;

use wavelift_sim::Arg;
use wavelift_sim::launch::{Request, read_launch_file};

fn from_words(words: &[&str]) -> Result<Request, String> {
    let words: Vec<_> = words.iter().map(|&word| word.to_owned()).collect();
    Request::from_words("k", &[1], &[1], &words).map_err(|error| error.to_string())
}

fn from_json(json: &str) -> Result<Vec<Request>, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("x.bin"), [1, 2, 3]).unwrap();
    fs::write(folder.path().join("launch.json"), json).unwrap();
    read_launch_file(&folder.path().join("launch.json"))
        .and_then(Iterator::collect)
        .map_err(|error| error.to_string())
}

#[test]
fn words_spell_every_kind_of_argument() {
    let request =
        from_words(&["f32:2", "i16:-1,0x8000", "u8[3]:7,8", "f16[]:1", "local:64", "bytes:00ff"]).unwrap();
    let expected = [
        Arg::Bytes(vec![0, 0, 0, 0x40]),
        Arg::Bytes(vec![0xff, 0xff, 0, 0x80]),
        Arg::Buffer(vec![7, 8, 7]),
        Arg::Buffer(vec![0, 0x3c]),
        Arg::Local(64),
        Arg::Bytes(vec![0, 0xff]),
    ];
    assert_eq!(request.launch.args, expected);
    for bad in [
        "u8:256",
        "f33:1",
        "f32",
        "f32[]",
        "i32[1]:1,2",
        "u8[99999999999]",
        "bytes:abc",
        "f32:1=out.bin",
        "@missing.bin",
    ] {
        assert!(from_words(&[bad]).unwrap_err().starts_with("argument 0: "), "{bad}");
    }
}

#[test]
fn a_launch_file_may_have_a_byte_order_mark_and_typed_values() {
    let json = "\u{feff}[{\"kernel\": \"k\", \"grid\": [4, 2], \"workgroup\": [2],\r\n \
        \"args\": [{\"file\": \"x.bin\", \"save\": \"y.bin\"}, {\"i8\": -2}, {\"u16[]\": [1, 2]}, {\"local\": 8}]}]";
    let launch = &from_json(json).unwrap()[0].launch;
    assert_eq!((launch.grid(), launch.workgroup()), ([4, 2, 1], [2, 1, 1]));
    assert_eq!(
        launch.args,
        [Arg::Buffer(vec![1, 2, 3]), Arg::Bytes(vec![0xfe]), Arg::Buffer(vec![1, 0, 2, 0]), Arg::Local(8)]
    );
}

#[test]
fn a_malformed_launch_file_says_where() {
    let with = |fields: &str| {
        from_json(&format!("[{{\"kernel\": \"k\", \"workgroup\": [1], {fields}}}]")).unwrap_err()
    };
    assert!(with("\"gird\": [1]").contains("unknown field `gird`"));
    assert!(with("\"grid\": [0]").contains("launch 0: the grid needs one to three sizes above zero"));
    assert!(
        with("\"grid\": [1], \"args\": [{\"u8\": 1}, {}]")
            .contains("launch 0: argument 1: it needs exactly one of")
    );
}

#[test]
fn npy_files_keep_their_type_and_shape() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    let header = format!("{:117}\n", "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 1), }");
    let file = [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[1, 0, 0xff, 0xff]].concat();
    let word = format!("@{}=out.npy", path.display());

    fs::write(&path, &file).unwrap();
    let request = from_words(&[&word]).unwrap();
    assert_eq!(request.launch.buffer(0).unwrap(), [1, 0, 0xff, 0xff]);
    let (_, saved) = request.files().next().unwrap();
    assert!(
        String::from_utf8_lossy(&saved)
            .contains("{'descr': '<i2', 'fortran_order': False, 'shape': (2,1,), }")
    );
    assert_eq!((saved.len() % 64, &saved[saved.len() - 4..]), (4, &file[128..]));

    fs::write(&path, &file[..130]).unwrap();
    assert!(from_words(&[&word]).unwrap_err().contains("do not match its shape"));
}
