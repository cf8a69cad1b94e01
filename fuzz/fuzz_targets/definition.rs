//! Model files in TOML. After a form feed comes the table `t.csv`, which a model may look values up in.
#![no_main]

use kstep::Question;
use kstep_fuzz::{Folder, options, query};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = Folder::create();
    let mut parts = data.split(|&byte| byte == 0x0c);
    let path = folder.write("m.toml", parts.next().unwrap());
    folder.write("t.csv", parts.next().unwrap_or(b"key,value\n0,0.1\n2,0.2\n"));
    let Some(model) = folder.accept(kstep_io::read_chain(&path, &options(&[0; 3]))) else { return };
    let questions =
        [Question::Reward, Question::At, Question::Lifetime, Question::Describe, Question::Reward];
    let plain = query(questions[data.len() % questions.len()]);
    let _ = model.ask(&match data.len() % 3 {
        0 => plain,
        1 => plain.draws(3),
        _ => plain.sensitivity(true),
    });
});
