//! Compiles a table of builtin functions. Rows refer to shared arrays by index, since pointers in a static
//! would have to be relocated at every start.

use crate::gates::Gates;
use crate::names::Names;
use crate::patterns::{self, Scope, Sets};
use crate::recipes::Recipe;
use crate::table::{self, Entry, Row};
use crate::words::Words;

#[derive(Default)]
struct Arrays {
    parameters: Vec<String>,
    steps: Vec<String>,
}

/// A `Functions` expression.
pub fn generate(name: &str, names: &mut Names, gates: &mut Gates) -> String {
    let (definitions, rows): (Vec<_>, Vec<_>) =
        table::rows(name).into_iter().partition(|row| row.text.starts_with("set "));
    let sets: Sets = definitions.iter().map(set).collect();
    let (mut arrays, mut entries) = (Arrays::default(), Vec::new());
    for row in &rows {
        // A row stands once for each number of its optional parameters that a call can give.
        for given in 0.. {
            let (value, has_more) = signature(row, given, &sets, names, &mut arrays);
            entries.push(Entry {
                key: names.constant(Words::new(row).peek()),
                gates: gates.numbers(&row.heading),
                value,
            });
            if !has_more {
                break;
            }
        }
    }
    let (parameters, steps) = (arrays.parameters.join(",\n"), arrays.steps.join(",\n"));
    format!(
        "Functions {{ signatures: {}, parameters: &[{parameters}], steps: &[{steps}] }}",
        table::generate(entries)
    )
}

fn set(row: &Row) -> (String, String) {
    let (name, members) = row.text["set ".len()..].split_once('=').expect(&row.origin);
    let members: Vec<_> =
        members.split_whitespace().map(|word| patterns::scalar(word).expect(&row.origin)).collect();
    (name.trim().to_owned(), format!("Scalars::of(&[{}])", members.join(", ")))
}

/// The row's `Signature` when a call gives that many optional arguments, and whether it could give more.
fn signature(
    row: &Row,
    mut given: usize,
    sets: &Sets,
    names: &mut Names,
    arrays: &mut Arrays,
) -> (String, bool) {
    let mut words = Words::new(row);
    let mut scope = Scope { sets, variables: Vec::new(), names: Vec::new() };
    let (first_parameter, mut defaults, mut is_variadic) = (arrays.parameters.len(), Vec::new(), false);
    words.next();
    words.expect("(");
    while !words.eat(")") {
        if words.eat("...") {
            is_variadic = true;
            continue;
        }
        let passing = [("out", "Out"), ("ref", "Reference"), ("const", "Constant"), ("offset", "Offset")]
            .into_iter()
            .find(|(word, _)| words.eat(word));
        let pattern = scope.pattern(&mut words).unwrap_or_else(|| words.fail("expected a type"));
        let name = words.next();
        let default = words.eat("=").then(|| words.clone());
        while ![",", ")", ""].contains(&words.peek()) {
            words.next();
        }
        words.eat(",");
        match default {
            Some(value) if given == 0 => defaults.push((name, value)),
            _ => {
                given -= usize::from(default.is_some());
                arrays
                    .parameters
                    .push(format!("(Passing::{}, {pattern})", passing.map_or("Value", |(_, name)| name)));
                scope.names.push(name);
            }
        }
    }
    let result = scope.pattern(&mut words).unwrap_or("Pattern::Void".to_owned());
    words.expect("=");

    let (count, has_more, first_step) = (scope.names.len(), !defaults.is_empty(), arrays.steps.len());
    let mut recipe = Recipe { words, scope: &mut scope, names, defaults, uses: Vec::new() };
    arrays.steps.extend(recipe.sequence());
    recipe.words.expect("");
    let is_special = arrays.steps[first_step].starts_with("Step::Special");
    let is_direct =
        is_special || (recipe.uses.iter().copied().eq(0..count) && arrays.steps[first_step] != "Step::Then");
    assert!(scope.variables.len() <= 2, "{}: more than two sets", row.origin);
    let sets = [0, 1]
        .map(|index| scope.variables.get(index).map_or("Scalars::of(&[])", |name| &sets[name]))
        .join(", ");
    let code = format!(
        "Signature {{ first_parameter: {first_parameter}, parameter_count: {count}, is_variadic: {is_variadic}, \
         sets: [{sets}], result: {result}, first_step: {first_step}, is_direct: {is_direct} }}"
    );
    (code, has_more)
}
