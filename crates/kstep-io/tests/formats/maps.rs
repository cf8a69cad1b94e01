use kstep::{Mark, Query, Question};
use kstep_io::{ReadOptions, read_map};

use crate::with_files;

#[test]
fn a_map_may_have_any_encoding_and_line_end() {
    let wide = "\u{feff}Sé#\r\n..X\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in ["Sé#\n..X".into(), "\u{feff}Sé#\r\n..X\r\n".into(), b"S\xe9#\r..X\r".to_vec(), wide] {
        let board = with_files(&[("map", content)], |path| read_map(path, &ReadOptions::new())).unwrap();
        let marks = board.marks(&Query::new(Question::Reach).to("é"), [0..=1, 0..=2]).unwrap();
        assert_eq!(marks, [Mark::Start, Mark::Target, Mark::Blocked, Mark::Open, Mark::Open, Mark::Lost]);
    }
}
