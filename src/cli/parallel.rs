//! Work on every core, with tools that threads cannot share.

use rayon::prelude::*;

/// Does `work` on each item. Each thread makes one tool, such as a network, for its share of the
/// items; rayon's own `for_each_init` would make many more.
pub fn for_each_with_tool<Item: Sync, Tool>(
    items: &[Item],
    make_tool: impl Fn() -> anyhow::Result<Tool> + Sync,
    work: impl Fn(&mut Tool, &Item) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<()> {
    let share = items.len().div_ceil(rayon::current_num_threads()).max(1);
    items.par_chunks(share).try_for_each(|items| {
        let mut tool = make_tool()?;
        items.iter().try_for_each(|item| work(&mut tool, item))
    })
}
