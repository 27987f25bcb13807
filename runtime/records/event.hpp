#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "messages/round_records.hpp"

// The events that each record stands for. The numbers are those of the scheduler interface.
namespace troupe {

enum class EventType : std::uint8_t { Request = 1, App, Node, Queue, UserGroup };
enum class EventChange : std::uint8_t { None, Set, Add, Remove };

std::string_view name_of(EventType type);
std::string_view name_of(EventChange change);
// From its name, in any case, or its number.
std::optional<EventType> event_type_of(const std::string& text);

struct EventForm {
  enum class Field : std::uint8_t { Nothing, Application, Queue, User, Group, Name, Place };
  enum class Tone : std::uint8_t { Plain, Warning };

  EventType type = EventType::Request;
  EventChange change{};
  int detail = 0;
  std::string_view detail_name;
  Field object{};
  Field reference{};
  std::string_view sentence;  // a format string, with the arguments that Event::worded gives
  Tone tone = Tone::Plain;
  std::string_view fixed_message;  // where YuniKorn's clients expect a certain text

  // An application that is charged to no group has no group events.
  bool applies_to(const EventBatch& event_batch) const {
    return object != Field::Group || !event_batch.subject->group.empty();
  }
};

std::span<const EventForm> forms_of(EventRecord::Kind kind);

// One event. It points into the log, and is valid for as long as its page.
struct Event {
  std::uint64_t id = 0;
  std::string_view partition;
  const EventForm* form = nullptr;
  const EventBatch* event_batch = nullptr;
  EventRecord event_record;
  const Resources* resource = nullptr;

  std::string_view object() const { return field(form->object); }
  std::string_view reference() const { return field(form->reference); }
  // The name of the pod whose key is the object or the reference, if there is one.
  std::string_view pod() const {
    const bool is_of_an_ask = form->object == EventForm::Field::Name || form->reference == EventForm::Field::Name;
    return is_of_an_ask ? event_record.pod : std::string_view();
  }
  std::string sentence() const { return worded(form->sentence); }
  // The message that YuniKorn's routes show.
  std::string message() const { return worded(form->fixed_message.empty() ? form->sentence : form->fixed_message); }

 private:
  std::string_view field(EventForm::Field which) const;
  std::string worded(std::string_view format) const;
};

// Selects events. An empty field matches every event.
struct EventFilter {
  std::string object;
  std::string reference;
  std::string partition;
  std::vector<EventType> types;
  std::string application;  // unlike `object`, it matches no ask or node of that name
  std::function<bool(const Event&)> condition;

  bool empty() const {
    return application.empty() && object.empty() && reference.empty() && partition.empty() && types.empty() &&
           !condition;
  }
  bool passes(const Event& event) const;
};

}  // namespace troupe
