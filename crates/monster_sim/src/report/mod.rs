//! A sweep's results, for a terminal, a spreadsheet and a browser.

mod charts;
pub(crate) mod csv;
mod health;
pub(crate) mod html;
mod svg;
pub(crate) mod terminal;
mod words;
