#pragma once

#include "runtime/history/source.hpp"
#include "runtime/rest/route.hpp"

namespace troupe::history {

HttpResponse run_list(Source& source, const RouteCall& call);
HttpResponse run_by_id(Source& source, const RouteCall& call);
HttpResponse run_of_application(Source& source, const RouteCall& call);
HttpResponse pod_list(Source& source, const RouteCall& call);

}  // namespace troupe::history
