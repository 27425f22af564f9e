#include "pw/engine.hpp"

namespace clstream::pw {
namespace {

void attempt(clstream_device* device, const std::function<void(Engine&)>& work) {
  auto engine = extras::Pool<Engine>::take(device, [](const Engine&) { return true; });
  work(*engine);
  engine->stream.sync();
  engine->staging.give_back_slots();
  extras::Pool<Engine>::give_back(std::move(engine));
}

}  // namespace

void with_engine(const std::function<void(Engine&)>& work) {
  const clstream_device_info& info = device_info();
  if (info.has_fp64 == 0) extras::fail(CLSTREAM_UNSUPPORTED, "{} has no double precision", info.name);
  auto* const device = detail::made_by<clstream_device*>(clstream_device_get, info.index);
  try {
    return attempt(device, work);
  } catch (const Error& error) {
    if (error.status() != CLSTREAM_OUT_OF_MEMORY) throw;
  }
  attempt(device, work);
}

void drop_idle_engines() { extras::Pool<Engine>::empty(); }

}  // namespace clstream::pw
