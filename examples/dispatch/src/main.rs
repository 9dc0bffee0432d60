//! Runs two compute shaders on the first Vulkan device. A macro compiles one of them, and `build.rs` the other.

use ash::vk;
use nanoshade_macro::include_spirv;

const SCALE: &[u32] = include_spirv!("shaders/scale.hlsl", stage = "compute", define = "FACTOR=3");
const OFFSET: &[u32] = include!(concat!(env!("OUT_DIR"), "/offset.rs"));

type Numbers = [u32; 8];
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    // SAFETY: both shaders are one workgroup of eight, over one buffer at binding 0.
    let numbers = unsafe { dispatch(&[SCALE, OFFSET], [0, 1, 2, 3, 4, 5, 6, 7])? };
    println!("{numbers:?}");
    Ok(())
}

/// Runs each module in turn over the numbers. What it creates lasts until the process ends.
unsafe fn dispatch(modules: &[&[u32]], numbers: Numbers) -> Result<Numbers> {
    const KIND: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
    const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
    const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
    unsafe {
        let entry = Box::leak(Box::new(ash::Entry::load()?));
        let instance = entry.create_instance(&Default::default(), None)?;
        let gpu = *instance.enumerate_physical_devices()?.first().ok_or("there is no Vulkan device")?;
        let families = instance.get_physical_device_queue_family_properties(gpu);
        let family = families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let family = family.ok_or("the device cannot compute")? as u32;
        let queue =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let device =
            instance.create_device(gpu, &vk::DeviceCreateInfo::default().queue_create_infos(&queue), None)?;

        // The buffer, in memory that the host sees.
        let info = vk::BufferCreateInfo::default().size(size_of::<Numbers>() as u64);
        let buffer = device.create_buffer(&info.usage(vk::BufferUsageFlags::STORAGE_BUFFER), None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let heaps = instance.get_physical_device_memory_properties(gpu).memory_types;
        let fits = |&it: &u32| {
            needs.memory_type_bits >> it & 1 == 1 && heaps[it as usize].property_flags.contains(shared)
        };
        let index = (0..32).find(fits).ok_or("the host sees no memory")?;
        let info = vk::MemoryAllocateInfo {
            allocation_size: needs.size,
            memory_type_index: index,
            ..Default::default()
        };
        let memory = device.allocate_memory(&info, None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<Numbers>();
        mapped.write(numbers);

        // Its descriptor.
        let binding = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(KIND)
            .descriptor_count(1)
            .stage_flags(STAGE)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&binding);
        let set_layout = [device.create_descriptor_set_layout(&info, None)?];
        let size = [vk::DescriptorPoolSize { ty: KIND, descriptor_count: 1 }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&size);
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(device.create_descriptor_pool(&info, None)?);
        let set = device.allocate_descriptor_sets(&info.set_layouts(&set_layout))?;
        let whole = [vk::DescriptorBufferInfo::default().buffer(buffer).range(vk::WHOLE_SIZE)];
        let write =
            vk::WriteDescriptorSet::default().dst_set(set[0]).descriptor_type(KIND).buffer_info(&whole);
        device.update_descriptor_sets(&[write], &[]);
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layout),
            None,
        )?;

        // One dispatch for each module, and then a barrier, so that the next one or the host sees what it wrote.
        let pool = device
            .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let list = device.allocate_command_buffers(&info)?[0];
        device.begin_command_buffer(list, &Default::default())?;
        device.cmd_bind_descriptor_sets(list, POINT, layout, 0, &set, &[]);
        for &words in modules {
            let module =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
            let stage =
                vk::PipelineShaderStageCreateInfo::default().stage(STAGE).module(module).name(c"main");
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let pipelines =
                device.create_compute_pipelines(Default::default(), &[info], None).map_err(|it| it.1)?;
            device.cmd_bind_pipeline(list, POINT, pipelines[0]);
            device.cmd_dispatch(list, 1, 1, 1);

            let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
            let barrier = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE);
            let barrier =
                barrier.dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
            device.cmd_pipeline_barrier(list, from, from | to, Default::default(), &[barrier], &[], &[]);
        }
        device.end_command_buffer(list)?;
        let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&list));
        device.queue_submit(device.get_device_queue(family, 0), &[submission], vk::Fence::null())?;
        device.device_wait_idle()?;
        Ok(mapped.read())
    }
}
