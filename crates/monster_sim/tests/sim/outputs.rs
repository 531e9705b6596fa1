use std::{io::Read, process::Stdio};

use crate::workshop::{Workshop, wolf_and_hunter};

fn with_three_inputs() -> Workshop {
    let shop = Workshop::with(&wolf_and_hunter(r#"include: "t.ron", map: File("m.map")"#));
    shop.write("t.ron", "()");
    shop.write("m.map", "....\n....");
    shop
}

#[test]
fn no_output_replaces_an_input() {
    let shop = with_three_inputs();
    for input in ["s.ron", "./t.ron", "m.map"] {
        let before = shop.read(input);
        for command in ["run s.ron --states", "run s.ron --trace", "sweep s.ron --csv", "sweep s.ron --html"] {
            shop.refuses(&format!("{command} {input}"), &["one of the input files"]);
        }
        assert_eq!(shop.read(input), before);
    }
}

#[test]
fn outputs_do_not_share_a_place_and_a_refusal_leaves_nothing_behind() {
    let shop = Workshop::with(&wolf_and_hunter(""));
    shop.write("old", "kept");
    shop.refuses("run s.ron --states out --trace ./out", &["another output"]);
    shop.refuses("run s.ron --states - --trace -", &["another output"]);
    shop.refuses("run s.ron --states old --trace missing/out", &["cannot write missing/out"]);
    shop.refuses("run s.ron --states old --explain wolf#2", &["no unit"]);
    shop.refuses("run s.ron --states .", &["it is a folder"]);
    assert_eq!(shop.listing(), ["old", "s.ron"]);
    assert_eq!(shop.read("old"), "kept");
}

#[cfg(unix)]
#[test]
fn links_are_followed() {
    let shop = with_three_inputs();
    std::os::unix::fs::symlink("m.map", shop.path("to-map")).unwrap();
    std::os::unix::fs::symlink("real", shop.path("link")).unwrap();
    shop.refuses("run s.ron --states to-map", &["one of the input files"]);
    shop.refuses("run s.ron --states link --trace real", &["another output"]);
    shop.prints("run s.ron --states link");
    assert!(shop.path("link").is_symlink());
    assert_eq!(shop.read("real"), shop.prints("run s.ron --states -"));
}

#[cfg(unix)]
#[test]
fn devices_serve_as_outputs() {
    let shop = Workshop::with(&wolf_and_hunter(""));
    assert_eq!(shop.prints("run s.ron --states /dev/null --trace /dev/null"), shop.prints("run s.ron"));
    assert_eq!(shop.prints("run s.ron --trace /dev/stdout"), shop.prints("run s.ron --trace -"));
}

#[test]
fn a_closed_pipe_ends_quietly_and_files_are_still_whole() {
    let crowd = r#"spawn_points: [(monster: 1, count: 500, at: (90, 0), area: 50)]"#;
    let shop = Workshop::with(&wolf_and_hunter(crowd));
    let mut command = shop.command("run s.ron --states - --trace trace");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    assert_eq!(shop.read("trace"), shop.prints("run s.ron --trace -"));
}

#[test]
fn a_unit_of_a_paused_site_has_no_leg() {
    let shop = Workshop::with(
        r#"(duration: 2, monsters: [(id: 1, name: "m")], spawns: [(monster: 1, at: (0, 0), march: 90)],
        script: [(time: 1, action: PauseSite(site: "main"))])"#,
    );
    let states = shop.prints("run s.ron --states -");
    assert_eq!(
        Vec::from_iter(states.lines().map(|line| line.contains(r#""leg":[["#))),
        [true, true, false, false, false]
    );
}
