mod document;
mod effects;
mod evaluate;
