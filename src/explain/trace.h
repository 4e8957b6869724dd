// --trace: each instruction that a matching method executes, with the values in its frame.
#pragma once

void trace_start(void);
