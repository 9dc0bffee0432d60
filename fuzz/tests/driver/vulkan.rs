//! Runs one workgroup of a compute shader on the first Vulkan device.
#![allow(unsafe_code)]

use ash::prelude::VkResult;
use ash::vk;

pub struct Gpu {
    _entry: ash::Entry,
    device: ash::Device,
    queue: vk::Queue,
    memory_type: u32,
}

/// A buffer at the binding that is its position.
#[derive(Clone)]
pub struct Buffer {
    pub is_uniform: bool,
    pub bytes: Vec<u8>,
}

impl Gpu {
    /// Turns on every feature that the device has. It lasts until the process ends.
    pub fn new() -> Gpu {
        // SAFETY: each call gets handles that the ones before it made, and structures that outlive it.
        unsafe {
            let entry = ash::Entry::load().expect("a Vulkan loader");
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
            let instance = entry
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)
                .unwrap();
            let physical = instance.enumerate_physical_devices().unwrap()[0];
            let (mut of_1_1, mut of_1_2) = (
                vk::PhysicalDeviceVulkan11Features::default(),
                vk::PhysicalDeviceVulkan12Features::default(),
            );
            let mut features =
                vk::PhysicalDeviceFeatures2::default().push_next(&mut of_1_1).push_next(&mut of_1_2);
            instance.get_physical_device_features2(physical, &mut features);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
            let device = instance.create_device(physical, &info, None).unwrap();
            let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let types = instance.get_physical_device_memory_properties(physical).memory_types;
            let memory_type = types.iter().position(|it| it.property_flags.contains(wanted)).unwrap() as u32;
            Gpu { _entry: entry, queue: device.get_device_queue(0, 0), device, memory_type }
        }
    }

    /// Returns what the buffers hold afterwards. The module must be valid.
    pub fn run(&self, module: &[u32], buffers: &[Buffer]) -> VkResult<Vec<Vec<u8>>> {
        let device = &self.device;
        let kind = |buffer: &Buffer| match buffer.is_uniform {
            true => vk::DescriptorType::UNIFORM_BUFFER,
            false => vk::DescriptorType::STORAGE_BUFFER,
        };
        // SAFETY: likewise. Each mapping is at least as long as its bytes, and is read once the queue is idle.
        unsafe {
            let binding = |(index, buffer)| {
                let binding = vk::DescriptorSetLayoutBinding::default().binding(index).descriptor_count(1);
                binding.descriptor_type(kind(buffer)).stage_flags(vk::ShaderStageFlags::COMPUTE)
            };
            let bindings: Vec<_> = (0..).zip(buffers).map(binding).collect();
            let layouts = [device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?];
            let sizes: Vec<_> = buffers
                .iter()
                .map(|it| vk::DescriptorPoolSize { ty: kind(it), descriptor_count: 1 })
                .collect();
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let sets = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )?;

            let mut bound = Vec::new();
            for (index, source) in (0..).zip(buffers) {
                let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
                let size = source.bytes.len().next_multiple_of(16) as u64;
                let buffer =
                    device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
                let size = device.get_buffer_memory_requirements(buffer).size;
                let memory = device.allocate_memory(
                    &vk::MemoryAllocateInfo::default()
                        .allocation_size(size)
                        .memory_type_index(self.memory_type),
                    None,
                )?;
                device.bind_buffer_memory(buffer, memory, 0)?;
                let mapped = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?.cast::<u8>();
                mapped.copy_from(source.bytes.as_ptr(), source.bytes.len());
                let info = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
                let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).dst_binding(index);
                device.update_descriptor_sets(&[write.descriptor_type(kind(source)).buffer_info(&info)], &[]);
                bound.push((buffer, memory, mapped, source.bytes.len()));
            }
            self.dispatch(module, &layouts, &sets)?;

            let results = bound
                .iter()
                .map(|&(.., mapped, size)| std::slice::from_raw_parts(mapped, size).to_vec())
                .collect();
            for (buffer, memory, ..) in bound {
                device.destroy_buffer(buffer, None);
                device.free_memory(memory, None);
            }
            device.destroy_descriptor_pool(pool, None);
            device.destroy_descriptor_set_layout(layouts[0], None);
            Ok(results)
        }
    }

    fn dispatch(
        &self,
        module: &[u32],
        layouts: &[vk::DescriptorSetLayout],
        sets: &[vk::DescriptorSet],
    ) -> VkResult<()> {
        let (device, compute) = (&self.device, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: likewise.
        unsafe {
            let shader =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(module), None)?;
            let layout = device.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().set_layouts(layouts),
                None,
            )?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(shader)
                .name(c"main");
            let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
            let pipeline = device
                .create_compute_pipelines(vk::PipelineCache::null(), &info, None)
                .map_err(|it| it.1)?[0];
            let pool = device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None)?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?;
            device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            device.cmd_bind_pipeline(commands[0], compute, pipeline);
            device.cmd_bind_descriptor_sets(commands[0], compute, layout, 0, sets, &[]);
            device.cmd_dispatch(commands[0], 1, 1, 1);
            device.end_command_buffer(commands[0])?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(self.queue)?;
            device.destroy_command_pool(pool, None);
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
            device.destroy_shader_module(shader, None);
            Ok(())
        }
    }
}
