#include "environment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "image_variables.hpp"
#include "superagent/adapters/machine/images.hpp"
#include "superagent/base/text.hpp"
#include "trusted_files.hpp"

namespace superagent::machine {
namespace {

bool has_image(const Service& service) { return !service.image.empty(); }

devcontainer::Container container_of(const Service& service) {
  devcontainer::Container container{.name = service.name,
                                    .image = {.name = service.image},
                                    .on_localhost = true,
                                    .env = service.env};
  if (!service.command.empty()) container.entrypoint = {{"/bin/bash", "-c", service.command}};
  if (!service.ready.empty()) container.healthcheck = {"/bin/bash", "-c", service.ready};
  return container;
}

}  // namespace

bool uses_images(const Recipe& recipe) {
  return !recipe.image.empty() || !recipe.devcontainer.empty() ||
         std::ranges::any_of(recipe.services, has_image);
}

Environment::Environment(WorkspaceRuntime& runtime)
    : runtime_{runtime},
      containers_{runtime.context(), runtime.workspace()},
      timer_{runtime.context().loop} {}

void Environment::resolve(Done<> done) {
  const Workspace& workspace = runtime_.workspace();
  if (runtime_.backend().is_ephemeral()) return take_variables(std::move(done));
  if (!uses_images(workspace.recipe)) return done({});
  if (!workspace.machine.empty()) {
    return done(refuse(
        fmt::format("The workspace is on {}, and pool machines run no images.", workspace.machine),
        "Ask again, so that the work starts on the daemon's own machine."));
  }
  done_ = std::move(done);
  runtime_.set_additions(
      {.to_setup = lifetime_.guard([this](wire::Setup& setup) {
         if (image_) setup.image.folder = image_->root;
         containers_.add_to(setup);
       }),
       .serve = lifetime_.guard(std::bind_front(&Containers::serve, &containers_)),
       .on_shut_down = lifetime_.guard([this] {
         end_progress();
         containers_.stop();
       })});
  show_progress({});
  if (workspace.recipe.devcontainer.empty()) return get_images({});
  read_devcontainer(runtime_.context().loop, workspace,
                    lifetime_.guard([this](const Result<devcontainer::Plan>& plan) {
                      plan ? get_images(*plan) : finish(std::unexpected{plan.error()});
                    }));
}

// An instance runs in its image already.
void Environment::take_variables(Done<> done) {
  runtime_.backend().read_variables(
      lifetime_.guard(then(done, [this, done](devcontainer::Variables variables) {
        std::erase_if(variables,
                      [](const auto& entry) { return entry.first.starts_with("KUBERNETES_"); });
        Recipe recipe = runtime_.workspace().recipe;
        recipe.image.clear();
        recipe.env = variables_in_image(std::move(variables), {}, recipe.env);
        runtime_.set_recipe(std::move(recipe));
        done({});
      })));
}

// What the operator sets outranks the repository's file.
void Environment::get_images(devcontainer::Plan plan) {
  plan_ = std::move(plan);
  const Recipe& recipe = runtime_.workspace().recipe;
  if (!recipe.image.empty()) plan_.image = {.name = recipe.image};
  std::vector<Step> steps;
  if (plan_.image != devcontainer::Image{}) {
    steps.push_back(get_image({plan_.image, !recipe.image.empty()},
                              [this](ImagePtr image) { image_ = std::move(image); }));
  }
  const auto add = [&](const devcontainer::Container& container, bool is_trusted) {
    steps.push_back(get_image({container.image, is_trusted}, [this, container](ImagePtr image) {
      containers_.add(container, std::move(image));
    }));
  };
  for (const auto& service : recipe.services) {
    if (has_image(service)) add(container_of(service), true);
  }
  for (const auto& container : plan_.containers) {
    if (std::ranges::count(recipe.services, container.name, &Service::name) == 0) {
      add(container, false);
    }
  }
  in_turn(std::move(steps), lifetime_.guard([this](const Result<>& result) { finish(result); }));
}

Step Environment::get_image(ImageRequest request, Keep keep) {
  return [this, request = std::move(request), keep = std::move(keep)](const Done<>& done) {
    fetching_ = request.title();
    const Done<std::string> get = lifetime_.guard(then(done, [=, this](const std::string& inputs) {
      runtime_.context().images.get(runtime_.workspace(),
                                    {request.image, request.is_trusted, inputs},
                                    lifetime_.guard(then(done, [keep, done](ImagePtr image) {
                                      keep(std::move(image));
                                      done({});
                                    })));
    }));
    if (request.image.dockerfile.empty()) return get("");
    read_build_inputs(runtime_.context().loop, runtime_.workspace(), request.image, get);
  };
}

void Environment::show_progress(Duration waited) {
  const Options& options = runtime_.context().options;
  if (!options.on_progress) return;
  if (waited > Duration{}) {
    shows_progress_ = true;
    options.on_progress(
        runtime_.workspace().ticket,
        fmt::format("Getting the image {}, for {}.", fetching_, format_duration(waited)));
  }
  timer_.start(options.progress_interval,
               [this, next = waited + options.progress_interval] { show_progress(next); });
}

void Environment::end_progress() {
  timer_.cancel();
  if (!std::exchange(shows_progress_, false)) return;
  runtime_.context().options.on_progress(runtime_.workspace().ticket, {});
}

void Environment::finish(const Result<>& result) {
  end_progress();
  if (result) runtime_.set_recipe(resulting_recipe());
  runtime_.context().post(std::exchange(done_, {}), result);
}

Recipe Environment::resulting_recipe() const {
  Recipe recipe = runtime_.workspace().recipe;
  std::erase_if(recipe.services, has_image);
  if (!plan_.prepare.empty()) recipe.prepare = plan_.prepare + " || exit\n" + recipe.prepare;
  if (image_) {
    recipe.image = image_->id;
    recipe.env = variables_in_image(image_->settings.env, plan_, recipe.env);
  }
  if (const auto names = containers_.host_names(); !names.empty()) {
    for (const char* name : {"no_proxy", "NO_PROXY"}) {
      recipe.env.try_emplace(name, fmt::format("{},{}", unproxied_hosts, join(names, ",")));
    }
  }
  return recipe;
}

std::string Environment::unsupported() const {
  if (plan_.unsupported.empty()) return {};
  return fmt::format("These parts of {} are not supported, and were left out: {}.",
                     runtime_.workspace().recipe.devcontainer, join(plan_.unsupported, "; "));
}

Error Environment::explain(Error error) const {
  if (error.kind != ErrorKind::permanent || plan_.unsupported.empty()) return error;
  error.cause.insert(std::min(error.cause.find(" Its output"), error.cause.size()),
                     " " + unsupported());
  return error;
}

// As in an editor, the work goes on without it. It may be a server, so it is left running.
void Environment::run_start_command(Done<std::string> done) {
  if (plan_.start.empty()) return done("");
  const auto output = std::make_shared<OutputTail>(1000);
  const auto once = std::make_shared<Done<std::string>>(std::move(done));
  const auto tell = [once, output](const std::string& how) {
    if (!*once) return;
    std::exchange(*once, {})(how.empty() ? ""
                                         : fmt::format("postStartCommand {}. Its output ends:\n{}",
                                                       how, trim(output->text())));
  };
  timer_.start(runtime_.context().options.service_timeout, [tell] { tell("is still running"); });
  runtime_.sandbox().run({.run = shell_command(plan_.start, job_environment(runtime_.workspace(),
                                                                            ProxyUse::if_listed)),
                          .on_output = [output](std::string_view bytes) { output->append(bytes); }},
                         [once, tell](const Result<Ending>& ending) {
                           if (ending)
                             return tell(ending->ok() ? "" : "failed: " + ending->describe());
                           if (*once) std::exchange(*once, {})(std::unexpected{ending.error()});
                         });
}

}  // namespace superagent::machine
