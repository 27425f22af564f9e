// What the compiler's process and its host must agree on, beside the messages that main.c describes.
#pragma once

// The options name the folder of the includes by this, so that they are the same in every run.
enum { descriptor_of_includes = 9 };
