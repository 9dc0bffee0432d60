//! The options that say where uniforms and resources go.

use crate::spv::StorageClass;

ir_record! {
    /// An offset for the binding numbers of one kind of resource.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Shift {
        /// The resources that it applies to.
        pub kind: ResourceKind = ResourceKind::UniformBuffer,
        /// The descriptor set that it applies to, or all of them.
        pub set: Option<u32> = None,
        /// What to add.
        pub amount: u32 = 0,
    }
}

ir_enum! {
    /// The kinds of resource that can be shifted separately.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum ResourceKind {
        /// Samplers; HLSL's `s` registers.
        Sampler,
        /// Sampled images; HLSL's `t` registers.
        Texture,
        /// Images combined with samplers.
        CombinedSampler,
        /// Acceleration structures, except under DXC's ABI.
        AccelerationStructure,
        /// Storage images.
        Image,
        /// Uniform buffers; HLSL's `b` registers.
        UniformBuffer,
        /// Storage buffers.
        StorageBuffer,
        /// HLSL's unordered-access views; its `u` registers.
        Uav,
    }
}

ir_record! {
    /// The location of one of OpenGL's uniforms.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct UniformLocation {
        /// The uniform's name.
        pub name: String = String::new(),
        /// Its location.
        pub location: u32 = 0,
    }
}

ir_record! {
    /// Where `GL_EXT_vulkan_glsl_relaxed` puts what OpenGL has outside blocks.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct RelaxedRules {
        /// The name of the block of uniforms. The default is `gl_DefaultUniformBlock`.
        pub uniform_block: Option<String> = None,
        /// Its descriptor set.
        pub uniform_set: u32 = 0,
        /// Its binding. By default that is automatic, or else 0.
        pub uniform_binding: Option<u32> = None,
        /// What a block of counters is called, before their binding. The default is `gl_AtomicCounterBlock`.
        pub counter_block: Option<String> = None,
        /// Their descriptor set.
        pub counter_set: u32 = 0,
        /// The blocks that are to have other storage than they are declared with.
        pub moved_blocks: Vec<MovedBlock> = Vec::new(),
    }
}

impl RelaxedRules {
    /// The storage that the block with this name is moved to.
    pub fn storage_of(&self, block: &str) -> Option<StorageClass> {
        self.moved_blocks.iter().rfind(|moved| moved.name == block).map(|moved| moved.class)
    }
}

ir_record! {
    /// Other storage for a block.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct MovedBlock {
        /// Its block name.
        pub name: String = String::new(),
        /// `Uniform`, `StorageBuffer` or `PushConstant`.
        pub class: StorageClass = StorageClass::Uniform,
    }
}
