use anyhow::Result;
pub(crate) fn table(_: &str, _: &str) -> Result<()> {
    Ok(())
}
