//! The invariants of SSA: ownership, jumps, the graph, visibility and types, each resting on those before it.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use super::{
    BlockId, Dominance, Event, Function, GlobalId, InstId, Module, Nesting, Reach, Terminator, Value,
    ValueKind,
};
use crate::spv::StorageClass;
use crate::{Context, Forms, Op, Span, Violation};

pub(super) type Checked = Result<(), &'static str>;

pub(super) fn require(condition: bool, message: &'static str) -> Checked {
    if condition { Ok(()) } else { Err(message) }
}

fn at(span: Span, checked: Checked) -> Result<(), Violation> {
    checked.map_err(|message| Violation { span, message: message.to_owned() })
}

impl Module {
    /// Checks the interface and the reachable functions, and returns exactly the forms that they contain.
    pub fn verify(&self, cx: &Context) -> Result<Forms, Violation> {
        let mut declared = EntitySet::new();
        for &id in &self.interface {
            at(self[id].variable.span, self.check_global(cx, id, &mut declared))?;
        }
        self.functions.values().try_for_each(check_ownership)?;
        let mut forms = self.interface_forms(cx);
        for id in self.reachable_functions() {
            let function = &self[id];
            forms |= check_jumps(function)? | self.function_forms(cx, function, function.walk());
            let dominance = Dominance::of(function);
            function
                .walk()
                .try_for_each(|block| at(function[block].span, check_graph(function, &dominance, block)))?;
            Scopes::new(function, &dominance, &declared).check()?;
            for block in function.walk() {
                for &id in &function[block].insts {
                    at(function[id].span, self.check_inst_types(cx, function, id))?;
                }
                at(function[block].span, self.check_terminator_types(cx, function, block))?;
            }
        }
        if !self.forms.contains(forms) {
            let message = format!("it contains {:?}, which no builder noted", forms - self.forms);
            return Err(Violation { span: Span::NONE, message });
        }
        Ok(forms)
    }

    fn check_global(&self, cx: &Context, id: GlobalId, declared: &mut EntitySet<GlobalId>) -> Checked {
        let variable = &self[id].variable;
        let initializer = variable.initializer.map(|value| cx.constants.ty(value));
        require(declared.insert(id), "a global is in the interface twice")?;
        require(variable.class != StorageClass::Function, "a global is in `Function` memory")?;
        require(initializer.is_none_or(|ty| ty == variable.ty), "an initialiser has the wrong type")?;
        let pointer = cx.types.as_pointer(self[id].pointer);
        require(pointer == Some((variable.class, variable.ty)), "the address of a global has the wrong type")
    }
}

/// Once this holds, a walk ends.
fn check_ownership(function: &Function) -> Result<(), Violation> {
    let (mut blocks, mut insts) = (EntitySet::new(), EntitySet::new());
    for block in function.walk() {
        at(function[block].span, require(blocks.insert(block), "a block has two owners"))?;
        let parameters = function[block].parameters.iter().map(|&id| (id, true));
        for (id, is_parameter) in parameters.chain(function[block].insts.iter().map(|&id| (id, false))) {
            let is_placed = (function[id].op == Op::Parameter) == is_parameter;
            let checked = require(insts.insert(id), "an instruction stands in two places");
            at(function[id].span, checked.and(require(is_placed, "a parameter is among the instructions")))?;
        }
    }
    Ok(())
}

/// Returns `FarJump` if there is one.
fn check_jumps(function: &Function) -> Result<Forms, Violation> {
    let (mut nesting, mut forms) = (Nesting::default(), Forms::empty());
    for event in function.events() {
        nesting.follow(function, event);
        let Event::Block(block) = event else { continue };
        let repeats = |target: BlockId, exit: Option<BlockId>| {
            let owner = nesting.owner().filter(|_| nesting.is_continuing());
            let fits = matches!(owner.map(|owner| &function[owner].terminator),
                Some(Terminator::Loop { body, merge, .. }) if body.target == target && exit.is_none_or(|exit| exit == *merge));
            require(fits, "a back edge does not end the continuing region of the loop that it names")
        };
        let checked = match &function[block].terminator {
            Terminator::Jump { edge } => {
                let reach = nesting.reach(function, edge.target);
                forms.set(Forms::FarJump, forms.contains(Forms::FarJump) || reach != Reach::Near);
                require(reach != Reach::Illegal, "a jump goes to a block that it may not go to")
            }
            Terminator::BackEdge { repeat } => repeats(repeat.target, None),
            Terminator::BackEdgeIf { repeat, exit, .. } => repeats(repeat.target, Some(exit.target)),
            Terminator::Return { .. } => {
                require(!nesting.is_within_continuing(), "a continuing region returns")
            }
            Terminator::Exit { .. } | Terminator::Unreachable if nesting.is_within_continuing() => {
                forms |= Forms::FarJump;
                Ok(())
            }
            _ => Ok(()),
        };
        at(function[block].span, checked)?;
    }
    Ok(forms)
}

/// What SPIR-V demands of structured control flow, checked on the plain graph.
fn check_graph(function: &Function, dominance: &Dominance, block: BlockId) -> Checked {
    let terminator = &function[block].terminator;
    let mut owned = terminator.inner_blocks().chain(terminator.merge());
    require(
        owned.all(|owned| dominance.dominates(block, owned)),
        "a construct can be entered past its owner",
    )?;
    let repeat = match terminator {
        Terminator::BackEdge { repeat } | Terminator::BackEdgeIf { repeat, .. } => Some(repeat.target),
        _ => None,
    };
    let is_as_declared = |next| dominance.dominates(next, block) == (Some(next) == repeat);
    require(
        !dominance.is_reachable(block) || terminator.successors().all(is_as_declared),
        "the back edges of the graph are not those of its loops",
    )
}

/// The values that can be used at each point of a walk.
struct Scopes<'a> {
    function: &'a Function,
    dominance: &'a Dominance,
    globals: &'a EntitySet<GlobalId>,
    homes: SecondaryMap<InstId, PackedOption<BlockId>>,
    visible: EntitySet<InstId>,
    defined: Vec<InstId>,
}

impl<'a> Scopes<'a> {
    fn new(function: &'a Function, dominance: &'a Dominance, globals: &'a EntitySet<GlobalId>) -> Self {
        let (homes, visible, defined) = Default::default();
        Scopes { function, dominance, globals, homes, visible, defined }
    }

    fn check(&mut self) -> Result<(), Violation> {
        let (function, mut marks) = (self.function, Vec::new());
        for event in function.events() {
            match event {
                Event::Block(block) => self.block(block)?,
                Event::Enter(_) => marks.push(self.defined.len()),
                Event::NextRegion(owner) => {
                    let kept = match function[owner].terminator {
                        Terminator::Loop { body, .. } => function[body.target].parameters.len(),
                        _ => 0,
                    };
                    self.forget(marks[marks.len() - 1] + kept);
                }
                Event::Leave(_) => self.forget(marks.pop().unwrap_or_default()),
            }
        }
        Ok(())
    }

    fn block(&mut self, block: BlockId) -> Result<(), Violation> {
        let function = self.function;
        for &id in function[block].parameters.iter().chain(&function[block].insts) {
            at(
                function[id].span,
                function.operands(id).iter().try_for_each(|&value| self.used(value, block)),
            )?;
            self.homes[id] = block.into();
            self.visible.insert(id);
            self.defined.push(id);
        }
        at(
            function[block].span,
            function[block].terminator.uses(function).try_for_each(|value| self.used(value, block)),
        )
    }

    fn used(&self, value: Value, block: BlockId) -> Checked {
        match value.kind() {
            ValueKind::Inst(id) => {
                let is_dominated =
                    self.homes[id].expand().is_some_and(|home| self.dominance.dominates(home, block));
                require(is_dominated, "a value is used where its definition does not dominate")?;
                require(self.visible.contains(id), "a value leaves a construct other than as an argument")
            }
            ValueKind::Global(id) => {
                require(self.globals.contains(id), "a global is used but not in the interface")
            }
            _ => Ok(()),
        }
    }

    fn forget(&mut self, mark: usize) {
        for id in self.defined.drain(mark..) {
            self.visible.remove(id);
        }
    }
}
