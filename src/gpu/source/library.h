#pragma once

// The functions that kernels may call: the paragraphs of the .cl files, each of which defines one.

#include <string>
#include <string_view>

namespace argand::gpu {

bool has_function(std::string_view name);

/// The definitions of what `text` calls, and of what those call, each before its first use.
std::string definitions_for(std::string_view text);

}  // namespace argand::gpu
