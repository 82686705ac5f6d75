add_component(config . yaml-cpp)
