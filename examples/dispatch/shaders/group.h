#define GROUP_SIZE 8
