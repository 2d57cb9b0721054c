//! Creates CaDiCaL instances that do not depend on the `CADICAL_*` environment variables.

use std::sync::Mutex;

use cadical_sys::CaDiCal;

use crate::limits::lock;

/// With one of these set, CaDiCaL's constructor overwrites the named file, and exits the process on a second instance.
const TRACE_VARIABLES: [&str; 2] = ["CADICAL_LIDRUP_TRACE", "CADICALLIDRUPTRACE"];
/// The debugging options that the configuration `default` does not reset. Each is 0 by default. The other such
/// options take effect only with `check`, or only in builds that print messages.
const DEBUG_OPTIONS: [&str; 3] = ["check", "checkfrozen", "exttracecalls"];

/// A solver with CaDiCaL's built-in default options.
pub(super) fn create_default_solver() -> CaDiCal {
    static CONSTRUCTOR: Mutex<()> = Mutex::new(());
    let mut solver = {
        let _guard = lock(&CONSTRUCTOR);
        for name in TRACE_VARIABLES.into_iter().filter(|name| std::env::var_os(name).is_some()) {
            // SAFETY: `std::env` synchronizes its own readers, and the guard excludes CaDiCaL's constructor, the only
            // C reader in this crate. A host's C threads could race only while a debugging variable is set that would
            // otherwise terminate the process. CaDiCaL has no interface to disable it.
            unsafe { std::env::remove_var(name) };
        }
        CaDiCal::new()
    };
    solver.configure("default");
    for name in DEBUG_OPTIONS {
        solver.set(name, 0);
    }
    solver
}
