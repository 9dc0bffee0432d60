//! Bindings that are set before it is known which stage a shader is.

use nanoshade_ir::options::{Rebinding, Shift};

use crate::{Options, Stage};

/// What glslang, glslc and libshaderc let a user say of bindings. Each item is for one stage, or for all.
#[derive(Clone, Debug, Default)]
pub struct StageBindings {
    /// What to add to the bindings of a kind of resource.
    pub shifts: Vec<(Option<Stage>, Shift)>,
    /// The descriptor set of the resources that name none. The last one counts.
    pub sets: Vec<(Option<Stage>, u32)>,
    /// The places of single resources.
    pub places: Vec<(Option<Stage>, Rebinding)>,
}

impl StageBindings {
    /// Whether any of them is for one stage.
    pub fn depend_on_stage(&self) -> bool {
        let stages = self.shifts.iter().map(|it| it.0).chain(self.sets.iter().map(|it| it.0));
        stages.chain(self.places.iter().map(|it| it.0)).any(|stage| stage.is_some())
    }

    /// Adds those that apply to `stage`.
    pub fn add_to(&self, options: &mut Options, stage: Option<Stage>) {
        let applies = |meant: Option<Stage>| meant.is_none() || meant == stage;
        options.shifts.extend(self.shifts.iter().filter(|it| applies(it.0)).map(|it| it.1));
        options.hlsl.bindings.extend(self.places.iter().filter(|it| applies(it.0)).map(|it| it.1.clone()));
        if let Some(&(_, set)) = self.sets.iter().rfind(|it| applies(it.0)) {
            options.hlsl.default_set = set;
        }
    }
}
