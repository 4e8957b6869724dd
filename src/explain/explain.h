// Reports of the optimizer's decisions.
#pragma once

// Opens the file that the options name, if any. Called before anything is compiled.
void explain_init(void);
