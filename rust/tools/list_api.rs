//! Prints each public item in a crate's rustdoc JSON, macros' output included.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let json = std::env::args().nth(1).ok_or("usage: list-api RUSTDOC_JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    api.items().for_each(|item| println!("{item}"));
    Ok(())
}
