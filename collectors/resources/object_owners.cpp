#include "collectors/resources/object_owners.h"

namespace collectors::resources {

void ObjectOwners::begin_poll() { before_ = std::exchange(now_, {}); }

void ObjectOwners::learn(const netlink::Object& object, const Poll& poll) {
  if (object.pd && object.context) now_.pds.try_emplace(*object.pd, object);
  const Id context = context_of(object);
  if (object.thread) {
    if (const auto [thread, is_new] = now_.threads.try_emplace({*object.thread, context}); is_new) {
      // Without a context nothing shows that the id is still the same thread's.
      const Found known = context ? before_.threads[thread->first] : std::nullopt;
      thread->second = known ? renewed(known, poll) : owners_->of_thread(*object.thread, poll);
    }
  }
  if (!context) return;
  const auto [owner, is_new] = now_.contexts.try_emplace(*context);
  if (is_new) owner->second = renewed(before_.contexts[*context], poll);
  if (!owner->second) owner->second = by_thread(object);
}

const std::optional<host::Identified>& ObjectOwners::of(const netlink::Object& object) const {
  if (const Found& own = by_thread(object)) return own;
  if (const auto pd = object.pd ? now_.pds.find(*object.pd) : now_.pds.end(); pd != now_.pds.end()) {
    if (const Found& of_pd = by_thread(pd->second)) return of_pd;
  }
  const Id context = context_of(object);
  return context ? now_.contexts.at(*context) : nobody_;
}

ObjectOwners::Id ObjectOwners::context_of(const netlink::Object& object) const {
  if (object.context || !object.pd) return object.context;
  const auto pd = now_.pds.find(*object.pd);
  return pd != now_.pds.end() ? pd->second.context : std::nullopt;
}

const ObjectOwners::Found& ObjectOwners::by_thread(const netlink::Object& object) const {
  const auto found =
      object.thread ? now_.threads.find({*object.thread, context_of(object)}) : now_.threads.end();
  return found != now_.threads.end() ? found->second : nobody_;
}

ObjectOwners::Found ObjectOwners::renewed(Found known, const Poll& poll) const {
  if (!known || known->is_final) return known;
  Found again = owners_->of_thread(known->pid, poll);
  return again ? again : known;
}

}  // namespace collectors::resources
