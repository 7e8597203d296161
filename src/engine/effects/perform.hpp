#pragma once

#include "core/attempt.hpp"

namespace superagent::engine {

// Each effect's one try, defined beside the feature that queues it.
void perform(Context&, const Attempt&, const effect::RouteTrigger&);
void perform(Context&, const Attempt&, const effect::Identify&);
void perform(Context&, const Attempt&, const effect::FetchBrief&);
void perform(Context&, const Attempt&, const effect::CheckAccess&);
void perform(Context&, const Attempt&, const effect::React&);
void perform(Context&, const Attempt&, const effect::SendPost&);
void perform(Context&, const Attempt&, const effect::ShowProgress&);
void perform(Context&, const Attempt&, const effect::Advance&);
void perform(Context&, const Attempt&, const effect::AskModel&);
void perform(Context&, const Attempt&, const effect::Summarise&);
void perform(Context&, const Attempt&, const effect::CheckOut&);
void perform(Context&, const Attempt&, const effect::OpenWorkspace&);
void perform(Context&, const Attempt&, const effect::CloseWorkspace&);
void perform(Context&, const Attempt&, const effect::EvictWorkspace&);
void perform(Context&, const Attempt&, const effect::RemoveWorkspace&);
void perform(Context&, const Attempt&, const effect::DiscardWork&);
void perform(Context&, const Attempt&, const effect::Reach&);
void perform(Context&, const Attempt&, const effect::Probe&);
void perform(Context&, const Attempt&, const effect::CallTool&);
void perform(Context&, const Attempt&, const effect::RunJob&);
void perform(Context&, const Attempt&, const effect::StopJob&);
void perform(Context&, const Attempt&, const effect::DiscardOutputs&);
void perform(Context&, const Attempt&, const effect::UseFile&);
void perform(Context&, const Attempt&, const effect::ReadOutput&);
void perform(Context&, const Attempt&, const effect::Look&);
void perform(Context&, const Attempt&, const effect::HurryAgent&);
void perform(Context&, const Attempt&, const effect::Fetch&);
void perform(Context&, const Attempt&, const effect::CheckPull&);
void perform(Context&, const Attempt&, const effect::Admit&);
void perform(Context&, const Attempt&, const effect::Verify&);
void perform(Context&, const Attempt&, const effect::ShowChange&);
void perform(Context&, const Attempt&, const effect::AskApproval&);
void perform(Context&, const Attempt&, const effect::Conclude&);
void perform(Context&, const Attempt&, const effect::Push&);
void perform(Context&, const Attempt&, const effect::Propose&);
void perform(Context&, const Attempt&, const effect::PostReview&);
void perform(Context&, const Attempt&, const effect::Act&);
void perform(Context&, const Attempt&, const effect::LinkPull&);
void perform(Context&, const Attempt&, const effect::Retract&);
void perform(Context&, const Attempt&, const effect::Rerun&);
void perform(Context&, const Attempt&, const effect::MarkReady&);
void perform(Context&, const Attempt&, const effect::Merge&);
void perform(Context&, const Attempt&, const effect::DeleteBranch&);
void perform(Context&, const Attempt&, const effect::PlanTests&);
void perform(Context&, const Attempt&, const effect::FindDuplicates&);
void perform(Context&, const Attempt&, const effect::AddPictures&);
void perform(Context&, const Attempt&, const effect::RequestReview&);
void perform(Context&, const Attempt&, const effect::ResolveThread&);
void perform(Context&, const Attempt&, const effect::UpdateBranch&);
void perform(Context&, const Attempt&, const effect::AuditMerges&);
void perform(Context&, const Attempt&, const effect::Alarm&);

}  // namespace superagent::engine
