/* nanoshade's declaration of shaderc's C API: how a compile ends. */
#ifndef SHADERC_STATUS_H_
#define SHADERC_STATUS_H_

typedef enum {
    shaderc_compilation_status_success = 0,
    shaderc_compilation_status_invalid_stage = 1,        /* Neither the kind nor the source gives a stage. */
    shaderc_compilation_status_compilation_error = 2,    /* The shader is wrong. */
    shaderc_compilation_status_internal_error = 3,       /* nanoshade is wrong. */
    shaderc_compilation_status_null_result_object = 4,
    shaderc_compilation_status_invalid_assembly = 5,
    shaderc_compilation_status_validation_error = 6,     /* Never given. */
    shaderc_compilation_status_transformation_error = 7, /* Never given. */
    shaderc_compilation_status_configuration_error = 8   /* An option has a value that makes no sense. */
} shaderc_compilation_status;

#endif
