//! Turns a failed allocation into an error message and exit code 1, instead of an abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

use super::exit::ExitStatus;
use super::output_file;

/// The system allocator, except that a failed allocation exits the process with a message.
pub struct ExitingAllocator;

// SAFETY: every call is forwarded to the system allocator unchanged.
unsafe impl GlobalAlloc for ExitingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the same contract.
        check_allocation(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the same contract.
        check_allocation(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller upholds the same contract.
        check_allocation(unsafe { System.realloc(pointer, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[inline]
fn check_allocation(pointer: *mut u8) -> *mut u8 {
    if pointer.is_null() {
        exit_out_of_memory();
    }
    pointer
}

#[cold]
extern "C" fn exit_out_of_memory() {
    _ = std::io::stderr().write_all(b"error: out of memory: the process needs more memory than the system allows\n");
    output_file::remove_temporary_files();
    signal_hook::low_level::exit(ExitStatus::Failure.code().into())
}

/// Handles CaDiCaL's failed allocations in the same way.
#[cfg(all(feature = "cadical", unix))]
pub(super) fn install_cxx_new_handler() {
    unsafe extern "C" {
        /// C++'s `std::set_new_handler`.
        #[link_name = "_ZSt15set_new_handlerPFvvE"]
        safe fn set_new_handler(handler: extern "C" fn()) -> Option<extern "C" fn()>;
    }
    set_new_handler(exit_out_of_memory);
}
