//! Shards under GNU parallel.

use crate::command::TestDirectory;
use crate::run_program;

#[test]
fn killed_shard_is_reported_and_rerun() {
    let (directory, reductio) = (TestDirectory::new(), env!("CARGO_BIN_EXE_reductio"));
    let shard = format!("{reductio} count queens 13 --engine backtrack --threads 1 --shard {{}}/4 --json");
    // Shard 3 is killed as soon as it has been started.
    run_program(
        &directory,
        &format!("parallel 'exec > {{}}.json; {shard} & [ {{}} = 3 ] && kill -KILL $!; wait' ::: 1 2 3 4"),
    );
    directory.run("merge 1.json 2.json 3.json 4.json").assert_error(3, "shards to run again: 3");
    run_program(&directory, &format!("parallel '{shard} > {{}}.json' ::: 3"));
    assert!(directory.run("merge 1.json 2.json 3.json 4.json").assert_exit_code(0).stdout.starts_with("73712\n"));
}
