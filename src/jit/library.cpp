#include "jit/library.h"

#include <dlfcn.h>

#include <map>

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "jit/cache.h"
#include "jit/compiler.h"

namespace argand::jit {

// A child that is forked while a thread is in the loader would find its lock held for good.
Library::Library(const std::filesystem::path& path) {
  const detail::NoFork no_fork;
  handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  ARGAND_CHECK(handle_, IoError, "cannot load the kernels: {}; set ARGAND_CACHE_DIR to a folder that allows execution",
               dlerror());
}

Library::~Library() {
  const detail::NoFork no_fork;
  dlclose(handle_);
}

void* Library::find(const std::string& symbol) const {
  const detail::NoFork no_fork;
  void* const address = dlsym(handle_, symbol.c_str());
  ARGAND_CHECK(address, IoError, "the compiler's output lacks {}; set ARGAND_CXX to g++ or clang++", symbol);
  return address;
}

namespace {

Outcome load_anew(const std::string& source, const std::vector<std::string>& flags) try {
  const Compiler compiler;
  const Cache cache;
  std::string key = compiler.identity();
  for (const std::string& flag : flags) key += ' ' + flag;
  key += '\n' + source;
  // What is loaded is a copy that has no name for long, so nothing that happens to the entry can reach running code.
  const Workspace workspace(cache);
  const std::filesystem::path object = workspace.path() / "kernels.so";
  const std::optional<std::string> cached = cache.fetch(key);
  cached ? write_file(object, *cached) : compiler.build(source, flags, object);
  auto library = std::make_shared<const Library>(object);
  library->find("kernel0");
  if (!cached) publish_if_possible(key, read_file(object, cache_limit));
  return {std::move(library), cached.has_value(), ""};
} catch (const std::runtime_error& error) {
  return {nullptr, false, error.what()};
}

}  // namespace

Outcome load_or_build(const std::string& source, const std::vector<std::string>& flags) {
  using Loaded = std::map<std::vector<std::string>, std::weak_ptr<const Library>>;
  Loaded& loaded = detail::made_once([] { return Loaded(); });
  std::vector<std::string> key = flags;
  key.insert(key.end(), {source, setting("ARGAND_CXX"), setting("ARGAND_CACHE_DIR")});
  {
    const detail::ForkSafeLock<Library> lock;
    if (const auto known = loaded.find(key); known != loaded.end()) {
      if (auto library = known->second.lock()) return {std::move(library), true, ""};
    }
  }
  Outcome outcome = load_anew(source, flags);
  const detail::ForkSafeLock<Library> lock;
  std::erase_if(loaded, [](const auto& entry) { return entry.second.expired(); });
  if (outcome.library) loaded.emplace(std::move(key), outcome.library);
  return outcome;
}

}  // namespace argand::jit
