#pragma once

#include "sessions/toolbox.hpp"

namespace superagent::engine {

// All of them. Subagents, outside agents and workers without a repository get a part.
const Toolbox& worker_tools();

ToolResult start_tool(Context& context, const Call& call);
ToolResult stop_tool(Context& context, const Call& call);
ToolResult subagent_tool(Context& context, const Call& call);
ToolResult file_tool(Context& context, const Call& call);
ToolResult fetch_tool(Context& context, const Call& call);
ToolResult report_tool(Context& context, const Call& call);
ToolResult review_tool(Context& context, const Call& call);
ToolResult change_model_tool(Context& context, const Call& call);
ToolResult issue_tool(Context& context, const Call& call);
ToolResult rerun_tool(Context& context, const Call& call);
ToolResult subscribe_tool(Context& context, const Call& call);
ToolResult unsubscribe_tool(Context& context, const Call& call);
ToolResult hand_back_tool(Context& context, const Call& call);

// The rest of a final `report`, once the workspace has been looked at.
void finish_report(Context& context, const Call& call, const Unpublished& work);

// Ends its own jobs too.
void stop_subagent(Context& context, const Job& job);

}  // namespace superagent::engine
