//! The `reductio` command.

#[global_allocator]
static ALLOCATOR: reductio::cli::ExitingAllocator = reductio::cli::ExitingAllocator;

fn main() -> std::process::ExitCode {
    reductio::cli::run()
}
