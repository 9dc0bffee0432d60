use nanoshade_build::{Error, Shader};

fn main() -> Result<(), Error> {
    Shader::new("shaders/offset.comp").define("OFFSET", 1).optimize().build("offset")?;
    Ok(())
}
