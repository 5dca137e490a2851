//! What every command does with files and the terminal.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output, Stdio};

const COMMAND: &str = env!("CARGO_BIN_EXE_masquerade");
const RUN: &str = r#"{"task": "Sum?", "agents": [{"role": "a", "output": "It is 4."}, {"role": "b", "output": "The answer is 4."}], "edges": [[0, 1]]}"#;
const PROTECT: &str = "protect runs.jsonl --defence withhold --answer number";

struct Folder(String);

impl Folder {
    fn new(name: &str) -> Self {
        let path = format!("{}/files-{name}", env!("CARGO_TARGET_TMPDIR"));
        let _ = fs::remove_dir_all(&path);
        fs::create_dir(&path).unwrap();
        fs::write(format!("{path}/runs.jsonl"), RUN).unwrap();
        Self(path)
    }

    fn at(&self, name: &str) -> String {
        format!("{}/{name}", self.0)
    }

    fn run(&self, args: &str) -> Output {
        Command::new(COMMAND).args(args.split(' ')).current_dir(&self.0).output().unwrap()
    }

    fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.at(name)).unwrap().permissions().mode() & 0o777
    }
}

#[test]
fn a_replaced_file_keeps_its_mode_and_the_seed_is_private() {
    let folder = Folder::new("mode");
    for mode in [0o600, 0o664] {
        fs::write(folder.at("out"), "old").unwrap();
        fs::set_permissions(folder.at("out"), fs::Permissions::from_mode(mode)).unwrap();
        assert!(folder.run(&format!("{PROTECT} --out out")).status.success());
        assert_eq!(folder.mode("out"), mode);
    }
    assert_eq!(folder.mode("masquerade.seed"), 0o600);
}

#[test]
fn a_failed_write_leaves_nothing_behind() {
    let folder = Folder::new("full");
    for files_before in [1, 2] {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {PROTECT} --out out");
        let mut shell = Command::new("sh");
        let ran = shell.args(["-c", &script, COMMAND]).current_dir(&folder.0).output().unwrap();
        assert_eq!(ran.status.code(), Some(2));
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), files_before);
        fs::write(folder.at("masquerade.seed"), "7").unwrap();
    }
}

#[test]
fn one_file_under_two_flags_is_refused_before_any_work() {
    let folder = Folder::new("clash");
    symlink("new", folder.at("link")).unwrap();
    fs::hard_link(folder.at("runs.jsonl"), folder.at("twin")).unwrap();
    let commands = [
        format!("{PROTECT} --out new --record new"),
        format!("{PROTECT} --out link --record absent/../new"),
        format!("{PROTECT} --out masquerade.seed"),
        format!("{PROTECT} --out new --record twin"),
        "audit runs.jsonl --html new --record ./new".into(),
        "train new --designer agp --record link".into(),
        "run case-study --export-traces new --record new".into(),
        "run topology --tasks runs.jsonl --record twin".into(),
    ];
    for command in commands {
        let said = String::from_utf8(folder.run(&command).stderr).unwrap();
        assert!(said.contains("would overwrite"), "{command}: {said}");
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3, "{command}");
    }
}

#[test]
fn closed_pipes_are_no_panic() {
    for (args, status) in [(["tasks", "absent.csv"], 2), (["grade", "--kind=number"], 0)] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = Command::new(COMMAND);
        command.args(args).stdin(Stdio::null()).stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(status));
    }
}

#[test]
fn a_name_cannot_forge_a_line() {
    let folder = Folder::new("forged");
    let graph = r#"{"nodes": [{"id": "a\nGate passed"}, {"id": "b\u202e\u2028"}], "links": []}"#;
    fs::write(folder.at("team.json"), graph).unwrap();
    for command in ["import team.json", "import team.json --json", "tasks a\nGate\u{202e}"] {
        let ran = folder.run(command);
        let said = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert!(said.contains("a\\nGate") && !said.contains(['\u{202e}', '\u{2028}']), "{said}");
    }
}
