// The boot image: the classes that every launch needs, ready to run, as a copy of the VM's metadata.
#pragma once

#include "cache/folder.h"
#include "runtime/runtime.h"

// Creates the boot loader, with the image's classes dormant in it if the folder has or can get an image.
void boot_image_open(Folder *folder);

void boot_image_before_exit(Thread *thread); // The thread is in a safe region.

void boot_image_print_stats(FILE *out);
